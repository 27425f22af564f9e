// A test system, as CP2K would pass it to one of its back ends.
#pragma once

#include <clstream/cp2k_grid.h>

#include <cmath>

#include "system.hpp"

// The system counts from 1.
inline void create_like_cp2k(decltype(&grid_gpu_create_task_list) create, const TestSystem& s, void** list) {
  const auto of_levels = [&]<class T>(T clstream_grid_level::*member) {
    std::vector<std::remove_all_extents_t<T>> all;
    for (const clstream_grid_level& level : s.levels) {
      const auto* const first = reinterpret_cast<const std::remove_all_extents_t<T>*>(level.*member);
      all.insert(all.end(), first, first + sizeof(T) / sizeof *first);
    }
    return all;
  };
  using Level = clstream_grid_level;
  const clstream_grid_system a = s.system();
  const clstream_grid_tasks t = s.tasks();
  create((s.flags & CLSTREAM_GRID_ORTHORHOMBIC) != 0, t.count, a.level_count, a.atom_count, a.kind_count, a.block_count,
         a.block_offsets, a.positions, a.kinds, a.bases, t.level, t.atom_a, t.atom_b, t.set_a, t.set_b, t.primitive_a,
         t.primitive_b, t.mask, t.block, t.radius, t.separation, of_levels(&Level::period).data(),
         of_levels(&Level::size).data(), of_levels(&Level::shift).data(), of_levels(&Level::border).data(),
         of_levels(&Level::step).data(), of_levels(&Level::inverse_step).data(), list);
}

// CP2K's buffers are larger than their contents.
class Cp2kBuffers {
public:
  explicit Cp2kBuffers(std::vector<Values> contents) : values(std::move(contents)) {
    for (Values& each : values) {
      each.resize(each.size() + spare, NAN);
      buffers_.push_back({each.size() * sizeof(double), each.data(), nullptr});
    }
    for (clstream_cp2k_buffer& buffer : buffers_) pointers.push_back(&buffer);
  }

  // What buffers with these results must hold.
  static std::vector<Values> padded(std::vector<Values> results) {
    for (Values& each : results) each.resize(each.size() + spare, 0);
    return results;
  }

  std::vector<Values> values;
  std::vector<clstream_cp2k_buffer*> pointers;

private:
  static constexpr size_t spare = 5;
  std::vector<clstream_cp2k_buffer> buffers_;
};
