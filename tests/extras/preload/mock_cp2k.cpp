// Stands for a libcp2k without GPU support. Its GRID code fills the results with the last task's radius, which shows
// both who has served a call and that the list has arrived whole.
#include "mock_cp2k.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace {

int list_count = 0;

void fill_slowly(const void* list, const clstream_cp2k_buffer* buffer) {
  std::fill_n(buffer->host, buffer->bytes / sizeof(double), *static_cast<const double*>(list));
  if (std::getenv("MOCK_CP2K_IS_SLOW") != nullptr) std::this_thread::sleep_for(std::chrono::milliseconds(600));
}

}  // namespace

extern "C" void cp2k_get_version(char* text, int size) {
  const char* const version = std::getenv("MOCK_CP2K_VERSION");
  std::snprintf(text, size, "CP2K version %s", version != nullptr ? version : "2026.1");
}

int mock_list_count() { return list_count; }

// NOLINTBEGIN(readability-named-parameter)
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
