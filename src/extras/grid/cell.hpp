// The geometry of the levels' grids.
#pragma once

#include <clstream/grid.h>

#include <array>
#include <span>
#include <vector>

#include "grid/kernels/records.h"

namespace clstream::grid {

using Vector = std::array<double, 3>;

class Cell {
public:
  // Throws if the level is malformed or singular. `name` is its index as the caller counts.
  Cell(const clstream_grid_level& level, int name, bool orthorhombic);

  // All but the places in arrays that the levels share.
  [[nodiscard]] const Level& record() const { return record_; }
  [[nodiscard]] bool counts_for_nothing(double radius) const { return 2 * radius < longest_component_; }
  [[nodiscard]] double reach_in_steps(double radius) const { return radius * most_steps_per_length_; }
  [[nodiscard]] double points_within(double radius) const;

  // All of a task's sphere but its level. The arguments are Cartesian.
  [[nodiscard]] Sphere place(const Vector& middle, const Vector& origin, double exponent, double radius,
                             int mask) const;
  [[nodiscard]] int method_for(const Sphere& sphere) const;

  // Appends a square matrix for each degree up to the highest. Column c holds the Cartesian monomial c as a polynomial
  // in grid steps.
  void append_conversions(int highest_degree, std::vector<double>& matrices) const;

private:
  [[nodiscard]] Vector in_steps(const Vector& position) const;

  clstream_grid_level given_;
  bool orthorhombic_;
  Level record_{};
  double longest_component_ = 0, shortest_step_ = 0, most_steps_per_length_ = 0;
};

inline size_t points_of(const Level& level) { return size_t{1} * level.size[0] * level.size[1] * level.size[2]; }

}  // namespace clstream::grid
