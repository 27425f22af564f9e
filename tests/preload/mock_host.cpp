// Stands for a BLAS, and a libcp2k without GPU support. Its GRID code fills the results with the last task's radius,
// which shows both who has served a call and that the list has arrived whole.
#include "mock_host.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>

namespace {

int list_count = 0;
int gemm_count = 0;
bool is_first_call = true;

// The first call alone then earns a device.
void be_slow_if_asked() {
  const bool is_slow = std::exchange(is_first_call, false) && std::getenv("MOCK_HOST_IS_SLOW") != nullptr;
  if (is_slow) std::this_thread::sleep_for(std::chrono::seconds(1));
}

void fill_slowly(const void* list, const clstream_cp2k_buffer* buffer) {
  std::fill_n(buffer->host, buffer->bytes / sizeof(double), *static_cast<const double*>(list));
  be_slow_if_asked();
}

}  // namespace

extern "C" void cp2k_get_version(char* text, int size) {
  const char* const version = std::getenv("MOCK_CP2K_VERSION");
  std::snprintf(text, size, "CP2K version %s", version != nullptr ? version : "2026.1");
}

int mock_list_count() { return list_count; }

int mock_gemm_count() { return gemm_count; }

// NOLINTBEGIN(readability-named-parameter)
// For an A and a B whose elements are all alike, so that it takes no time of its own.
void dgemm_(const char*, const char*, const int* m, const int* n, const int* k, const double* alpha, const double* a,
            const int*, const double* b, const int*, const double* beta, double* c, const int* ldc) {
  for (int at = 0; at < *m * *n; ++at) {
    const int i = at / *m * *ldc + at % *m;
    c[i] = *beta * c[i] + *alpha * *k * *a * *b;
  }
  if (*m == 1) return;  // a question about the width of its integers
  ++gemm_count;
  be_slow_if_asked();
}

void grid_cpu_create_task_list(bool, int task_count, int, int, int, int, const int*, const double*, const int*,
                               const clstream_grid_basis* const*, const int*, const int*, const int*, const int*,
                               const int*, const int*, const int*, const int*, const int*, const double* radius,
                               const double*, const int*, const int*, const int*, const int*, const double*,
                               const double*, void** list) {
  if (*list == nullptr) {
    *list = new double;
    ++list_count;
  }
  *static_cast<double*>(*list) = task_count > 0 ? radius[task_count - 1] : 0;
}

void grid_cpu_free_task_list(void* list) {
  delete static_cast<double*>(list);
  --list_count;
}

void grid_cpu_collocate_task_list(const void* list, int, int, const clstream_cp2k_buffer*,
                                  clstream_cp2k_buffer* const* grids) {
  fill_slowly(list, grids[0]);
}

void grid_cpu_integrate_task_list(const void* list, bool, int, int, const clstream_cp2k_buffer*,
                                  const clstream_cp2k_buffer* const*, clstream_cp2k_buffer* blocks, double*, double*) {
  fill_slowly(list, blocks);
}
// NOLINTEND(readability-named-parameter)
