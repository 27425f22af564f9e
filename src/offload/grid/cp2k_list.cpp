#include "offload/grid/cp2k_list.hpp"

#include <algorithm>
#include <set>

#include "offload/grid/calls.hpp"
#include "ops/grid/choice.hpp"
#include "programs/program.hpp"

namespace clstream::core::grid {
namespace {

std::span<double> host_side(const clstream_cp2k_buffer* buffer) {
  return buffer != nullptr ? std::span(buffer->host, buffer->bytes / sizeof(double)) : std::span<double>();
}

// A list without tasks may have no arrays at all.
std::vector<clstream_grid_level> levels_in(const Cp2kArguments& a) {
  std::vector<clstream_grid_level> levels(a.task_count != 0 ? std::max(a.level_count, 0) : 0);
  for (size_t i = 0; i < levels.size(); ++i) {
    for (size_t axis = 0, at = 3 * i; axis < 3; ++axis, ++at) {
      levels[i].period[axis] = a.period[at];
      levels[i].size[axis] = a.size[at];
      levels[i].shift[axis] = a.shift[at];
      levels[i].border[axis] = a.border[at];
      std::copy_n(a.step + 3 * at, 3, levels[i].step[axis]);
      std::copy_n(a.inverse_step + 3 * at, 3, levels[i].inverse_step[axis]);
    }
  }
  return levels;
}

TaskList task_list_of(const Cp2kArguments& a, const std::vector<clstream_grid_level>& levels) {
  const auto level_count = static_cast<int>(levels.size());
  const clstream_grid_system system{a.atom_count,  a.positions,     a.kinds,     a.kind_count, a.bases,
                                    a.block_count, a.block_offsets, level_count, levels.data()};
  const clstream_grid_tasks tasks{a.task_count,  a.level,       a.atom_a, a.atom_b, a.set_a,  a.set_b,
                                  a.primitive_a, a.primitive_b, a.mask,   a.block,  a.radius, a.separation};
  const int flags = CLSTREAM_GRID_ONE_BASED | (a.orthorhombic ? CLSTREAM_GRID_ORTHORHOMBIC : 0);
  return {nullptr, flags, system, tasks};
}

Preparation preparation_for(Device& device, const std::vector<Scheme>& schemes) {
  std::string name = "GRID";
  for (const Scheme scheme : std::set(schemes.begin(), schemes.end()))
    name += fmt::format(" {}/{}", scheme.method, scheme.degree);
  return {name, [schemes, &device] { chosen_kernels(device, 0, schemes); }};
}

}  // namespace

// For a cell with right angles, and functions up to d or f.
std::vector<Preparation> usual_preparations(Device& device) {
  std::vector<Preparation> usual{
      {"GRID's pairs", [&device] { program_for(device, pairs_source(device, Scheme::general(false))); }}};
  for (const int degree : {4, 2, 6})
    usual.push_back(preparation_for(device, {Scheme::serving(METHOD_SEPARABLE, degree, false)}));
  return usual;
}

Cp2kList::Cp2kList(const Cp2kArguments& arguments)
    : levels_(levels_in(arguments)), list_(task_list_of(arguments, levels_)) {}

Preparation Cp2kList::preparation(int func, int derivatives) const {
  return preparation_for(*list_.device, schemes_for(list_, Func(func).added_degree + derivatives));
}

void Cp2kList::collocate(int func, int level_count, const clstream_cp2k_buffer* density,
                         clstream_cp2k_buffer* const* grids) const {
  collocate_checked(list_, func, host_side(density), arrays_of(level_count, grids).data());
  for (int i = 0; i < level_count; ++i) std::ranges::fill(host_side(grids[i]).subspan(points_at(i)), 0);
}

void Cp2kList::integrate(bool tau, int level_count, const clstream_cp2k_buffer* density,
                         const clstream_cp2k_buffer* const* grids, clstream_cp2k_buffer* blocks, double* forces,
                         double* virial) const {
  // Sizes are capacities, so the two may differ.
  const std::span results = host_side(blocks);
  const bool reads_density = (forces != nullptr || virial != nullptr) && density != nullptr;
  const size_t elements = reads_density ? std::min(host_side(density).size(), results.size()) : results.size();
  integrate_checked(list_, tau ? CLSTREAM_GRID_DADB : CLSTREAM_GRID_AB, arrays_of(level_count, grids).data(),
                    host_side(density).data(), elements, {results.data(), forces, virial});
  std::ranges::fill(results.subspan(elements), 0);
}

size_t Cp2kList::points_at(size_t level) const {
  return levels_.empty() ? 0 : size_t{1} * levels_[level].size[0] * levels_[level].size[1] * levels_[level].size[2];
}

std::vector<double*> Cp2kList::arrays_of(int level_count, const clstream_cp2k_buffer* const* grids) const {
  require(levels_.empty() || level_count == std::ssize(levels_), "the list has {} levels, not {}", levels_.size(),
          level_count);
  std::vector<double*> arrays;
  for (size_t i = 0; i < levels_.size(); ++i) {
    const std::span grid = host_side(grids[i]);
    require(grid.size() >= points_at(i), "level {} has {} points, but its buffer has room for {}", i + 1, points_at(i),
            grid.size());
    arrays.push_back(grid.data());
  }
  return arrays;
}

}  // namespace clstream::core::grid
