/* The GRID back end of CP2K 2026.2, over grid.h. Indices count from 1, and arrays are in C's order. A failure prints
 * its cause and stops the program. CP2K declares these with types of its own, and does not include this file. */
#ifndef CLSTREAM_CP2K_GRID_H
#define CLSTREAM_CP2K_GRID_H

#include <clstream/grid.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* CP2K's offload_buffer. Only the host's side is used, and a result fills all its bytes. */
typedef struct clstream_cp2k_buffer {
  size_t bytes;
  double *host, *device;
} clstream_cp2k_buffer;

/* Replaces the list, if there is one already. */
void grid_gpu_create_task_list(bool orthorhombic, int task_count, int level_count, int atom_count, int kind_count,
                               int block_count, const int* block_offsets, const double* positions, const int* kinds,
                               const clstream_grid_basis* const* bases, const int* level, const int* atom_a,
                               const int* atom_b, const int* set_a, const int* set_b, const int* primitive_a,
                               const int* primitive_b, const int* mask, const int* block, const double* radius,
                               const double* separation, const int* period, const int* size, const int* shift,
                               const int* border, const double* step, const double* inverse_step, void** list);
void grid_gpu_free_task_list(void* list);
void grid_gpu_collocate_task_list(const void* list, int func, int level_count, const clstream_cp2k_buffer* density,
                                  clstream_cp2k_buffer* const* grids);
void grid_gpu_integrate_task_list(const void* list, bool tau, int level_count, const clstream_cp2k_buffer* density,
                                  const clstream_cp2k_buffer* const* grids, clstream_cp2k_buffer* blocks,
                                  double* forces, double* virial);

#ifdef __cplusplus
}
#endif

#endif
