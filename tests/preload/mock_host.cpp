// Stands for a BLAS, a LAPACK, and a libcp2k without GPU support. Its GRID code copies the answer that the test has
// given it.
#include "mock_host.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace {

int list_count = 0;
int call_count = 0;

double setting(const char* name) { return std::getenv(name) != nullptr ? std::strtod(std::getenv(name), nullptr) : 0; }

// The last task's radius shows that the list has arrived whole.
void answer(const void* list, clstream_cp2k_buffer* const* buffers) {
  for (size_t i = 0; i < mock_answer.arrays.size(); ++i) std::ranges::copy(mock_answer.arrays[i], buffers[i]->host);
  if (*static_cast<const double*>(list) != mock_answer.last_radius) std::abort();
  note_mock_call(buffers[0]->host);
}

}  // namespace

extern "C" void cp2k_get_version(char* text, int size) {
  const char* const version = std::getenv("MOCK_CP2K_VERSION");
  std::snprintf(text, size, "CP2K version %s", version != nullptr ? version : "2026.1");
}

int mock_list_count() { return list_count; }

int mock_call_count() { return call_count; }

MockAnswer mock_answer;

void note_mock_call(double* first_result) {
  ++call_count;
  *first_result += setting("MOCK_HOST_ERROR");
  std::this_thread::sleep_for(std::chrono::duration<double>(setting("MOCK_HOST_SECONDS")));
}

// NOLINTBEGIN(readability-named-parameter,bugprone-reserved-identifier)
// For an A and a B whose elements are all alike, so that it takes no time of its own.
void dgemm_(const char*, const char*, const int* m, const int* n, const int* k, const double* alpha, const double* a,
            const int*, const double* b, const int*, const double* beta, double* c, const int* ldc) {
  for (int at = 0; at < *m * *n; ++at) {
    const int i = at / *m * *ldc + at % *m;
    c[i] = *beta * c[i] + *alpha * *k * *a * *b;
  }
  if (*m > 1) note_mock_call(c);  // otherwise it is a question about the width of its integers
}

// For a diagonal matrix.
void dpotrf_(const char*, const int* n, double* a, const int* lda, int* info) {
  for (int i = 0; i < *n; ++i) a[i * *lda + i] = std::sqrt(a[i * *lda + i]);
  *info = 0;
  note_mock_call(a);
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
  answer(list, grids);
}

void grid_cpu_integrate_task_list(const void* list, bool, int, int, const clstream_cp2k_buffer*,
                                  const clstream_cp2k_buffer* const*, clstream_cp2k_buffer* blocks, double*, double*) {
  answer(list, &blocks);
}

void __qs_core_hamiltonian_MOD_build_core_hamiltonian_matrix(const double* seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(*seconds));
}
// NOLINTEND(readability-named-parameter,bugprone-reserved-identifier)
