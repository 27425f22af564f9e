#include "mock_dbcsr.hpp"

#include <atomic>
#include <cstdlib>

#include "mock_host.hpp"

using namespace mock;

namespace {

std::atomic<long> product_count = 0;

void describe(FortranArray<1>* array, Area* const* area) {
  const size_t bytes = (*area)->element_bytes();
  *array = descriptor_of<1>((*area)->bytes.data(), bytes, {static_cast<int>((*area)->bytes.size() / bytes)});
}

}  // namespace

std::complex<double> Area::get(size_t i) const {
  const auto real = [&](size_t at) -> double {
    return (type & 2) != 0 ? reinterpret_cast<const double*>(bytes.data())[at]
                           : reinterpret_cast<const float*>(bytes.data())[at];
  };
  return (type & 4) != 0 ? std::complex(real(2 * i), real(2 * i + 1)) : real(i);
}

void Area::set(size_t i, std::complex<double> value) {
  const auto put = [&](size_t at, double real) {
    if ((type & 2) != 0) reinterpret_cast<double*>(bytes.data())[at] = real;
    if ((type & 2) == 0) reinterpret_cast<float*>(bytes.data())[at] = static_cast<float>(real);
  };
  (type & 4) != 0 ? (put(2 * i, value.real()), put(2 * i + 1, value.imag())) : put(i, value.real());
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-named-parameter)
extern "C" {

long mock_product_count() { return product_count; }

Area* DBCSR(methods, data_area)(const Matrix* matrix) { return matrix->area; }
int DBCSR(data_methods_low, data_get_type)(Area* const* area) { return (*area)->type; }
int DBCSR(data_methods_low, data_get_size_referenced)(Area* const* area) { return (*area)->used; }
void DBCSR(data_methods_low, get_data_p_s)(FortranArray<1>* array, Area* const* area) { describe(array, area); }
void DBCSR(data_methods_low, get_data_p_d)(FortranArray<1>* array, Area* const* area) { describe(array, area); }
void DBCSR(data_methods_low, get_data_p_c)(FortranArray<1>* array, Area* const* area) { describe(array, area); }
void DBCSR(data_methods_low, get_data_p_z)(FortranArray<1>* array, Area* const* area) { describe(array, area); }

void DBCSR(mm_hostdrv, mm_hostdrv_init)(Area** driver, Area* c) { *driver = c; }

void DBCSR(mm_sched, mm_sched_init)(Scheduler* scheduler, Area* c, const int*, const int*) {
  const volatile auto through_the_loader = DBCSR(mm_hostdrv, mm_hostdrv_init);
  through_the_loader(&scheduler->driver, c);
}

void DBCSR(mm_hostdrv, mm_hostdrv_process)(Area** driver, const Matrix* left, const Matrix* right,
                                           const Record* records, const int* count, const StackShape*, int* success,
                                           int*) {
  const bool transposes = std::getenv("MOCK_DBCSR_TRANSPOSES_B") != nullptr;
  Area& c = **driver;
  for (const auto [m, n, k, at_a, at_b, at_c, block] : std::vector(records, records + *count)) {
    for (int at = 0; at < m * n; ++at) {
      std::complex<double> sum = c.get(at_c - 1 + at);
      for (int l = 0, i = at % m, j = at / m; l < k; ++l)
        sum +=
            left->area->get(at_a - 1 + i + l * m) * right->area->get(at_b - 1 + (transposes ? j + l * n : l + j * k));
      c.set(at_c - 1 + at, sum);
    }
  }
  product_count += *count;
  *success = 1;
  if (records[0].block != 1) return;
  double first = 0;
  note_mock_call(&first);
  c.set(records[0].c - 1, c.get(records[0].c - 1) + first);
}

void DBCSR(mm_sched, mm_sched_barrier)() {}
void DBCSR(mm_sched, mm_sched_finalize)(Scheduler*) {}
}
// NOLINTEND(bugprone-reserved-identifier,readability-named-parameter)
