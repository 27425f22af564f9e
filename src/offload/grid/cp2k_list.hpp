// CP2K's calls as ours, for its GPU back end and for `clstream run`.
#pragma once

#include <clstream/cp2k_grid.h>

#include "offload/readiness.hpp"
#include "ops/grid/task_list.hpp"

namespace clstream::core::grid {

// The arguments of CP2K's `create`, in their order.
struct Cp2kArguments {
  bool orthorhombic;
  int task_count, level_count, atom_count, kind_count, block_count;
  const int* block_offsets;
  const double* positions;
  const int* kinds;
  const clstream_grid_basis* const* bases;
  const int *level, *atom_a, *atom_b, *set_a, *set_b, *primitive_a, *primitive_b, *mask, *block;
  const double *radius, *separation;
  const int *period, *size, *shift, *border;
  const double *step, *inverse_step;
};

std::vector<Preparation> usual_preparations(Device& device);

// It lies on the default device.
class Cp2kList {
public:
  explicit Cp2kList(const Cp2kArguments& arguments);

  // The kernels of a call, with the forces (1) or the virial (2).
  [[nodiscard]] Preparation preparation(int func, int derivatives) const;

  void collocate(int func, int level_count, const clstream_cp2k_buffer* density,
                 clstream_cp2k_buffer* const* grids) const;
  void integrate(bool tau, int level_count, const clstream_cp2k_buffer* density,
                 const clstream_cp2k_buffer* const* grids, clstream_cp2k_buffer* blocks, double* forces,
                 double* virial) const;

private:
  [[nodiscard]] size_t points_at(size_t level) const;
  [[nodiscard]] std::vector<double*> arrays_of(int level_count, const clstream_cp2k_buffer* const* grids) const;

  std::vector<clstream_grid_level> levels_;  // none if there are no tasks
  TaskList list_;
};

}  // namespace clstream::core::grid
