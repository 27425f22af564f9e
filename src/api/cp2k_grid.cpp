// cp2k_grid.h.
#include "api/handles.hpp"
#include "offload/grid/cp2k_list.hpp"

using namespace clstream::core;

using Cp2kLists = Handles<const grid::Cp2kList>;

void grid_gpu_create_task_list(bool orthorhombic, int task_count, int level_count, int atom_count, int kind_count,
                               int block_count, const int* block_offsets, const double* positions, const int* kinds,
                               const clstream_grid_basis* const* bases, const int* level, const int* atom_a,
                               const int* atom_b, const int* set_a, const int* set_b, const int* primitive_a,
                               const int* primitive_b, const int* mask, const int* block, const double* radius,
                               const double* separation, const int* period, const int* size, const int* shift,
                               const int* border, const double* step, const double* inverse_step, void** list) {
  or_abort(__func__, [&] {
    require(list != nullptr, "the place for the list is null");
    grid_gpu_free_task_list(*list);
    *list = Cp2kLists::add(std::make_shared<grid::Cp2kList>(
        grid::Cp2kArguments{orthorhombic, task_count,  level_count, atom_count, kind_count, block_count, block_offsets,
                            positions,    kinds,       bases,       level,      atom_a,     atom_b,      set_a,
                            set_b,        primitive_a, primitive_b, mask,       block,      radius,      separation,
                            period,       size,        shift,       border,     step,       inverse_step}));
  });
}

void grid_gpu_free_task_list(void* list) {
  or_abort(__func__, [&] { Cp2kLists::remove(list, "list"); });
}

void grid_gpu_collocate_task_list(const void* list, int func, int level_count, const clstream_cp2k_buffer* density,
                                  clstream_cp2k_buffer* const* grids) {
  or_abort(__func__, [&] { Cp2kLists::find(list, "list")->collocate(func, level_count, density, grids); });
}

void grid_gpu_integrate_task_list(const void* list, bool tau, int level_count, const clstream_cp2k_buffer* density,
                                  const clstream_cp2k_buffer* const* grids, clstream_cp2k_buffer* blocks,
                                  double* forces, double* virial) {
  or_abort(__func__,
           [&] { Cp2kLists::find(list, "list")->integrate(tau, level_count, density, grids, blocks, forces, virial); });
}
