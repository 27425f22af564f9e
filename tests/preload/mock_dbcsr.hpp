// Stands for the host driver of a DBCSR without GPU support, under gfortran's names.
#pragma once

#include <complex>
#include <vector>

namespace mock {

struct Area {
  int type;  // 1, 3, 5 or 7: float, double and their complex twins
  std::vector<std::byte> bytes{};
  int used = 0;

  [[nodiscard]] size_t element_bytes() const { return size_t{4} << ((type & 2) / 2 + (type & 4) / 4); }
  [[nodiscard]] std::complex<double> get(size_t i) const;
  void set(size_t i, std::complex<double> value);
};

struct Matrix {
  Area* area;
};
struct Scheduler {
  int filler = 0;
  Area* driver = nullptr;
};
struct Record {
  int m, n, k, a, b, c, block;
};
struct StackShape {
  int m, n, k, most_m, most_n, most_k, is_uniform;
};

}  // namespace mock

#define DBCSR(module, procedure) __dbcsr_##module##_MOD_dbcsr_##procedure

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void DBCSR(mm_sched, mm_sched_init)(mock::Scheduler* scheduler, mock::Area* c, const int* layers, const int* keep);
void DBCSR(mm_hostdrv, mm_hostdrv_init)(mock::Area** driver, mock::Area* c);
// A stack whose first record has the block 1 counts as a call of the mock host. MOCK_DBCSR_TRANSPOSES_B does so.
void DBCSR(mm_hostdrv, mm_hostdrv_process)(mock::Area** driver, const mock::Matrix* left, const mock::Matrix* right,
                                           const mock::Record* records, const int* count, const mock::StackShape* shape,
                                           int* success, int* used_smm);
void DBCSR(mm_sched, mm_sched_barrier)();
void DBCSR(mm_sched, mm_sched_finalize)(mock::Scheduler* scheduler);

// The products that its own code has made.
long mock_product_count();
}
// NOLINTEND(bugprone-reserved-identifier)
