#include <stdbool.h>
#include <stdio.h>

typedef struct {
  int nset, nsgf, maxco, maxpgf;
  int *lmin, *lmax, *npgf, *nsgf_set, *first_sgf;
  double *sphi, *zet;
} grid_basis_set;

typedef struct {
  size_t size;
  double *host_buffer, *device_buffer;
} offload_buffer;

void grid_gpu_create_task_list(bool ortho, int ntasks, int nlevels, int natoms, int nkinds, int nblocks,
                               int* block_offsets, double* atom_positions, int* atom_kinds, void* basis_sets,
                               int* level_list, int* iatom_list, int* jatom_list, int* iset_list, int* jset_list,
                               int* ipgf_list, int* jpgf_list, int* border_mask_list, int* block_num_list,
                               double* radius_list, double* rab_list, int* npts_global, int* npts_local,
                               int* shift_local, int* border_width, double* dh, double* dh_inv, void** ptr);
void grid_gpu_free_task_list(void* ptr);
void grid_gpu_collocate_task_list(void* ptr, int func, int nlevels, void* pab_blocks, void* grids);
void grid_gpu_integrate_task_list(void* ptr, bool compute_tau, int nlevels, void* pab_blocks, void* grids,
                                  void* hab_blocks, double* forces, double* virial);

void try_pw(void);

int main(void) {
#if defined(__OFFLOAD_CUDA) && !defined(__NO_OFFLOAD_GRID)
  grid_gpu_free_task_list(NULL);
  printf("GRID ");
#endif
  try_pw();
  return 0;
}
