// The entries that `clstream run` replaces.
#pragma once

#include <clstream/cp2k_grid.h>

extern "C" {

decltype(grid_gpu_create_task_list) grid_cpu_create_task_list;
decltype(grid_gpu_free_task_list) grid_cpu_free_task_list;
decltype(grid_gpu_collocate_task_list) grid_cpu_collocate_task_list;
void grid_cpu_integrate_task_list(const void* list, bool tau, int atom_count, int level_count,
                                  const clstream_cp2k_buffer* density, const clstream_cp2k_buffer* const* grids,
                                  clstream_cp2k_buffer* blocks, double* forces, double* virial);

// Those that the mock has made and not freed.
int mock_list_count();
int mock_gemm_count();
}

extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*,
                       const int*, const double*, const int*, const double*, double*, const int*);
