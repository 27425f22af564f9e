// The geometry of the levels' grids.
#pragma once

#include <clstream/grid.h>

#include <array>
#include <span>
#include <vector>

#include "ops/grid/frames.hpp"

namespace clstream::core::grid {

// Where a task's Gaussian lies, in Cartesian lengths. Sums of these would round away digits far from the cell.
struct Site {
  Vector position;        // of a's atom
  Vector to_origin;       // from there to the atom that the polynomial is about
  Vector to_middle;       // from that atom on
  Vector rounded_middle;  // just as CP2K rounds it: a middle that lies on a point decides which stepped sphere it has
};

class Cell {
public:
  // Throws if the level is malformed or singular. `name` is its index as the caller counts.
  Cell(const clstream_grid_level& level, int name, bool orthorhombic);

  // All but the places in arrays that the levels share.
  [[nodiscard]] const Level& record() const { return record_; }
  [[nodiscard]] bool counts_for_nothing(double radius) const { return 2 * radius < longest_component_; }
  [[nodiscard]] double reach_in_steps(double radius) const { return radius * most_steps_per_length_; }
  [[nodiscard]] double points_within(double radius) const;

  [[nodiscard]] double longest_step() const { return longest_step_; }
  [[nodiscard]] int highest_degree_in_steps() const { return grid::highest_degree_in_steps(steps_, normals_); }

  // All of a task's sphere but its level.
  [[nodiscard]] Sphere place(const Site& site, double exponent, double radius, int mask) const;
  [[nodiscard]] int method_for(const Sphere& sphere) const;

  // Appends those of each frame, and notes in `level` where they start.
  void append_conversions(int highest_degree, std::vector<double>& matrices, Level& level) const;

private:
  [[nodiscard]] Vector in_steps(const Vector& position) const;
  [[nodiscard]] Vector origin_from(const Vector& anchor, const Site& site) const;

  clstream_grid_level given_;
  bool orthorhombic_;
  Axes steps_{}, normals_{};
  Level record_{};
  double longest_component_ = 0, shortest_step_ = 0, longest_step_ = 0, most_steps_per_length_ = 0;
};

inline size_t points_of(const Level& level) { return size_t{1} * level.size[0] * level.size[1] * level.size[2]; }

}  // namespace clstream::core::grid
