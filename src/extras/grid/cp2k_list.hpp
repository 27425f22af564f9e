// CP2K's calls as those of grid.h. The preloaded library shares this, and loads grid.h's functions only if it needs them.
#pragma once

#include <clstream/cp2k_grid.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace clstream::grid {

struct Entries {
  decltype(clstream_grid_list_create)* create;
  decltype(clstream_grid_list_destroy)* destroy;
  decltype(clstream_grid_collocate)* collocate;
  decltype(clstream_grid_integrate)* integrate;
  decltype(clstream_last_error)* last_error;
};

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

// Failures are std::runtime_error.
class Cp2kList {
public:
  Cp2kList(const Entries& entries, const Cp2kArguments& a) : entries_(entries) {
    // A list without tasks may have no arrays at all.
    levels_.resize(a.task_count != 0 ? std::max(a.level_count, 0) : 0);
    for (size_t i = 0; i < levels_.size(); ++i) {
      clstream_grid_level& level = levels_[i];
      for (size_t axis = 0, at = 3 * i; axis < 3; ++axis, ++at) {
        level.period[axis] = a.period[at];
        level.size[axis] = a.size[at];
        level.shift[axis] = a.shift[at];
        level.border[axis] = a.border[at];
        std::copy_n(a.step + 3 * at, 3, level.step[axis]);
        std::copy_n(a.inverse_step + 3 * at, 3, level.inverse_step[axis]);
      }
    }
    const clstream_grid_system system{a.atom_count,  a.positions,     a.kinds,
                                      a.kind_count,  a.bases,         a.block_count,
                                      a.block_offsets, static_cast<int>(levels_.size()), levels_.data()};
    const clstream_grid_tasks tasks{a.task_count,  a.level,       a.atom_a, a.atom_b, a.set_a,  a.set_b,
                                    a.primitive_a, a.primitive_b, a.mask,   a.block,  a.radius, a.separation};
    const int flags = CLSTREAM_GRID_ONE_BASED | (a.orthorhombic ? CLSTREAM_GRID_ORTHORHOMBIC : 0);
    check(entries_.create(nullptr, flags, &system, &tasks, &list_));
  }
  Cp2kList(const Cp2kList&) = delete;
  Cp2kList& operator=(const Cp2kList&) = delete;
  ~Cp2kList() { entries_.destroy(list_); }

  void collocate(int func, int level_count, const clstream_cp2k_buffer* density,
                 clstream_cp2k_buffer* const* grids) const {
    check(entries_.collocate(list_, func, data_of(density), size_of(density), arrays_of(level_count, grids).data()));
    for (int i = 0; i < level_count; ++i)
      std::fill(data_of(grids[i]) + points_at(i), data_of(grids[i]) + size_of(grids[i]), 0);
  }

  void integrate(bool tau, int level_count, const clstream_cp2k_buffer* density,
                 const clstream_cp2k_buffer* const* grids, clstream_cp2k_buffer* blocks, double* forces,
                 double* virial) const {
    // Sizes are capacities, so the two may differ.
    const bool reads_density = (forces != nullptr || virial != nullptr) && density != nullptr;
    const size_t elements = reads_density ? std::min(size_of(density), size_of(blocks)) : size_of(blocks);
    check(entries_.integrate(list_, tau ? CLSTREAM_GRID_DADB : CLSTREAM_GRID_AB, arrays_of(level_count, grids).data(),
                             data_of(density), elements, data_of(blocks), forces, virial));
    std::fill(data_of(blocks) + elements, data_of(blocks) + size_of(blocks), 0);
  }

private:
  static double* data_of(const clstream_cp2k_buffer* buffer) { return buffer != nullptr ? buffer->host : nullptr; }
  static size_t size_of(const clstream_cp2k_buffer* buffer) {
    return buffer != nullptr ? buffer->bytes / sizeof(double) : 0;
  }

  void check(clstream_status status) const {
    if (status != CLSTREAM_OK) throw std::runtime_error(entries_.last_error());
  }

  [[nodiscard]] size_t points_at(size_t level) const {
    if (levels_.empty()) return 0;
    return size_t{1} * levels_[level].size[0] * levels_[level].size[1] * levels_[level].size[2];
  }

  [[nodiscard]] std::vector<double*> arrays_of(int level_count, const clstream_cp2k_buffer* const* grids) const {
    using std::to_string;
    if (!levels_.empty() && level_count != std::ssize(levels_))
      throw std::runtime_error("the list has " + to_string(levels_.size()) + " levels, not " + to_string(level_count));
    std::vector<double*> arrays;
    for (size_t i = 0; i < levels_.size(); ++i) {
      if (size_of(grids[i]) < points_at(i)) {
        throw std::runtime_error("level " + to_string(i + 1) + " has " + to_string(points_at(i)) +
                                 " points, but its buffer has room for " + to_string(size_of(grids[i])));
      }
      arrays.push_back(data_of(grids[i]));
    }
    return arrays;
  }

  Entries entries_;
  std::vector<clstream_grid_level> levels_;
  clstream_grid_list* list_ = nullptr;
};

}  // namespace clstream::grid
