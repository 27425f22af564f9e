// Liquid water as a task list for GRID, with the sizes that a triple-zeta basis and a cutoff of 280 Rydberg give.
#pragma once

#include <cmath>
#include <numbers>

#include "ops/grid/sample.hpp"

namespace clstream::cli::water {

using core::grid::Sample;
using core::grid::Vector;

// In atomic units.
constexpr double volume_of_a_molecule = 201.7;
constexpr double bond_length = 1.81;
constexpr double finest_cutoff = 140;  // each further level has a third of it
constexpr double cutoff_per_exponent = 15;
constexpr double smallest_density = 1e-10;
constexpr int level_count = 4;

inline double cutoff_at(int level) { return finest_cutoff / std::pow(3, level); }

// On a lattice that is filled as far as the molecules go, each a little off its site.
inline void place_molecules(Sample& box, int molecules, double edge) {
  const auto sites = static_cast<int>(std::ceil(std::cbrt(molecules) - 1e-9));
  const std::vector<double> noise = core::grid::random_values(size_t{9} * molecules, 1);
  for (int m = 0; m < molecules; ++m) {
    const double* const random = &noise[size_t{9} * m];
    const std::array site{m % sites, m / sites % sites, m / sites / sites};
    Vector oxygen;
    for (int i = 0; i < 3; ++i) oxygen[i] = (site[i] + 0.5 + 0.15 * random[i]) * edge / sites;
    box.positions.push_back(oxygen);
    for (const double* bond : {random + 3, random + 6}) {
      Vector& hydrogen = box.positions.emplace_back(oxygen);
      for (int i = 0; i < 3; ++i) hydrogen[i] += bond_length * bond[i] / std::hypot(bond[0], bond[1], bond[2]);
    }
    box.kinds.insert(box.kinds.end(), {0, 1, 1});
  }
}

// Each pair of primitives that matters goes to the coarsest level that resolves it. Makes the block if it is negative.
inline void add_tasks(Sample& box, std::array<int, 2> atoms, const Vector& separation, int& block) {
  const double distance_squared = std::pow(std::hypot(separation[0], separation[1], separation[2]), 2);
  const std::vector<double>& of_a = box.basis_of(atoms[0]).exponents;
  const std::vector<double>& of_b = box.basis_of(atoms[1]).exponents;
  for (int a = 0; a < std::ssize(of_a); ++a) {
    for (int b = 0; b < std::ssize(of_b); ++b) {
      const double exponent = of_a[a] + of_b[b];
      const double decay = -std::log(smallest_density) - of_a[a] * of_b[b] / exponent * distance_squared;
      if (decay <= 0) continue;
      int level = level_count - 1;
      while (level > 0 && cutoff_at(level) < cutoff_per_exponent * exponent) --level;
      if (block < 0) block = box.add_block(atoms[0], atoms[1]);
      box.tasks.push_back({level, atoms, {a, b}, 0, block, std::sqrt(decay / exponent), separation});
    }
  }
}

// Of the second atom's periodic images, those in the 27 nearest cells.
inline void add_pair(Sample& box, std::array<int, 2> atoms) {
  const clstream_grid_level& cell = box.levels.front();
  int block = -1;
  for (int image = 0; image < 27; ++image) {
    const std::array cells{image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1};
    Vector separation;
    for (int j = 0; j < 3; ++j) {
      separation[j] = box.positions[atoms[1]][j] - box.positions[atoms[0]][j];
      for (int i = 0; i < 3; ++i) separation[j] += cells[i] * cell.period[i] * cell.step[i][j];
    }
    constexpr double farthest_overlap = 19;
    if (std::hypot(separation[0], separation[1], separation[2]) < farthest_overlap)
      add_tasks(box, atoms, separation, block);
  }
}

inline Sample box_of(int molecules, bool skew) {
  const double edge = std::cbrt(molecules * volume_of_a_molecule);
  Sample box;
  box.orthorhombic = !skew;
  box.bases = {{0, 2, {10.3, 3.7, 1.4, 0.5, 0.17}}, {0, 1, {10.8, 2.4, 0.68, 0.22}}};
  for (int level = 0; level < level_count; ++level) {
    const auto points = static_cast<int>(std::ceil(edge * std::sqrt(2 * cutoff_at(level)) / std::numbers::pi));
    box.levels.push_back(core::grid::sample_level({points, points, points}, {edge, edge, edge}, skew ? 0.2 : 0));
  }
  place_molecules(box, molecules, edge);
  for (int a = 0; a < 3 * molecules; ++a) {
    for (int b = a; b < 3 * molecules; ++b) add_pair(box, {a, b});
  }
  return box;
}

}  // namespace clstream::cli::water
