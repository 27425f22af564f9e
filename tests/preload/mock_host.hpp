// The entries that `clstream run` replaces.
#pragma once

#include <clstream/cp2k_grid.h>

#include <vector>

extern "C" {

decltype(grid_gpu_create_task_list) grid_cpu_create_task_list;
decltype(grid_gpu_free_task_list) grid_cpu_free_task_list;
decltype(grid_gpu_collocate_task_list) grid_cpu_collocate_task_list;
void grid_cpu_integrate_task_list(const void* list, bool tau, int atom_count, int level_count,
                                  const clstream_cp2k_buffer* density, const clstream_cp2k_buffer* const* grids,
                                  clstream_cp2k_buffer* blocks, double* forces, double* virial);

void __qs_core_hamiltonian_MOD_build_core_hamiltonian_matrix(
    const double* seconds);  // NOLINT(bugprone-reserved-identifier)

// Those that the mock has made and not freed.
int mock_list_count();
// Those that its own code has served. Each takes MOCK_HOST_SECONDS, and has MOCK_HOST_ERROR added to its first result.
int mock_call_count();
}

// What its next GRID call is to give.
struct MockAnswer {
  std::vector<std::vector<double>> arrays;
  double last_radius;
};
extern MockAnswer mock_answer;

extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*,
                       const int*, const double*, const int*, const double*, double*, const int*);
