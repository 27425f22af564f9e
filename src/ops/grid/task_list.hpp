// A checked list of tasks, laid out on a device.
#pragma once

#include <clstream/grid.h>

#include <climits>

#include "ops/buffer.hpp"
#include "ops/grid/schedule.hpp"

namespace clstream::core::grid {

struct TaskList {
  // Throws if anything is malformed, and names the task. Null is the default device, which an empty list leaves alone.
  TaskList(Device* wanted, int flags, const clstream_grid_system& system, const clstream_grid_tasks& tasks);

  [[nodiscard]] bool is_empty() const { return schedule.sections.empty(); }

  Device* device = nullptr;
  int atom_count = 0;
  std::vector<Level> levels;
  size_t point_count = 0, padded_point_count = 0;
  size_t block_elements = 0;              // up to the end of the last block that a task names
  double flops = 0;                       // of a plain collocation, roughly
  int highest_degree_in_steps = INT_MAX;  // a higher one would lose digits in some level's cell
  Schedule schedule;

  struct OnDevice {
    Buffer<Level> levels;
    Buffer<Sphere> spheres;
    Buffer<Pair> pairs;
    Buffer<Primitive> primitives;
    Buffer<Cartesian> cartesians;
    Buffer<Share> shares;
    Buffer<double> conversions;
    Buffer<int> order;
    Buffer<Bound> bounds;
    Buffer<Run> runs;
  } on_device;
};

}  // namespace clstream::core::grid
