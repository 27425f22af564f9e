// A system and its tasks that own their arrays, for the self-tests and the benchmark. Indices count from 0.
#pragma once

#include <clstream/grid.h>

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "ops/grid/cell.hpp"

namespace clstream::core::grid {

// From -1 to 1.
std::vector<double> random_values(size_t count, uint64_t seed);

// One set, with a function for each Cartesian one. It mixes that with its neighbour, over all primitives.
struct SampleBasis {
  SampleBasis(int min_l, int max_l, std::vector<double> exponents);

  int min_l, max_l, primitive_count, function_count;
  std::vector<double> exponents, contraction;
};

struct SampleTask {
  int level;
  std::array<int, 2> atom, primitive;
  int mask, block;
  double radius;
  Vector separation;
};

// Each step leans towards the earlier axes by `shear` times their steps.
clstream_grid_level sample_level(std::array<int, 3> points, const Vector& lengths, double shear);

struct Sample {
  // Returns its index.
  int add_block(int atom_a, int atom_b);
  [[nodiscard]] const SampleBasis& basis_of(int atom) const { return bases[kinds[atom]]; }

  // Calls use(flags, system, tasks) with the arguments of clstream_grid_list_create.
  void describe(const std::function<void(int, const clstream_grid_system&, const clstream_grid_tasks&)>& use) const;

  bool orthorhombic = false;
  std::vector<SampleBasis> bases;
  std::vector<Vector> positions;
  std::vector<int> kinds;
  std::vector<clstream_grid_level> levels;
  std::vector<int> block_offsets;
  size_t block_elements = 0;
  std::vector<SampleTask> tasks;
};

// An array for each level.
struct Grids {
  // Random, or 0 without a seed.
  explicit Grids(const Sample& sample, uint64_t seed = 0);
  [[nodiscard]] std::vector<double*> pointers();

  std::vector<size_t> starts;
  std::vector<double> values;
};

}  // namespace clstream::core::grid
