// The entries that `clstream run` replaces.
#pragma once

#include <clstream/cp2k_grid.h>

#include <array>
#include <vector>

extern "C" {

decltype(grid_gpu_create_task_list) grid_cpu_create_task_list;
decltype(grid_gpu_free_task_list) grid_cpu_free_task_list;
decltype(grid_gpu_collocate_task_list) grid_cpu_collocate_task_list;
void grid_cpu_integrate_task_list(const void* list, bool tau, int atom_count, int level_count,
                                  const clstream_cp2k_buffer* density, const clstream_cp2k_buffer* const* grids,
                                  clstream_cp2k_buffer* blocks, double* forces, double* virial);

// NOLINTNEXTLINE(bugprone-reserved-identifier)
void __qs_core_hamiltonian_MOD_build_core_hamiltonian_matrix(const double* seconds);

// Those that the mock has made and not freed.
int mock_list_count();
// Those that its own code has served. Each takes MOCK_HOST_SECONDS, and has MOCK_HOST_ERROR added to its first result.
int mock_call_count();
}

// What its next GRID or PW call is to give.
struct MockAnswer {
  std::vector<std::vector<double>> arrays;
  double last_radius;
};
extern MockAnswer mock_answer;

// For each call that its own code has served.
void note_mock_call(double* first_result);

// gfortran's descriptor.
template <int rank>
struct FortranArray {
  struct Axis {
    long stride, lower, upper;
  };
  void* data;
  long offset, element_bytes;
  int version;
  char dimensions, type;
  short attribute;
  long span;
  std::array<Axis, rank> axes;
};

template <int rank>
FortranArray<rank> descriptor_of(void* data, long element_bytes, const std::array<int, rank>& sizes) {
  FortranArray<rank> array{data, 0, element_bytes, 0, rank, 3, 0, element_bytes, {}};
  for (long i = 0, stride = 1; i < rank; stride *= sizes[i++]) array.axes[i] = {stride, -2, sizes[i] - 3};
  return array;
}

extern "C" void dpotrf_(const char*, const int*, double*, const int*, int*);
extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*,
                       const int*, const double*, const int*, const double*, double*, const int*);
