// The coordinates in which the kernels' polynomials count, and what those cost in digits.
#pragma once

#include <array>
#include <vector>

#include "kernels/grid/records.h"

namespace clstream::core::grid {

using Vector = std::array<double, 3>;
// A Cartesian vector for each of three coordinates.
using Axes = std::array<Vector, 3>;

inline double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

struct UprightFrame {
  // For lines along the step `c`, which is 1 or 2.
  UprightFrame(const Axes& steps, int c);

  Axes units;
  Upright record{};
};

// The highest degree of a polynomial that keeps 13 digits when it counts in these steps. It is negative if even the
// Gaussian does not. A point's coordinates are its scalar products with `normals`.
int highest_degree_in_steps(const Axes& steps, const Axes& normals);

// Appends a square matrix for each degree up to the highest. Column c holds the Cartesian monomial c as a polynomial
// in the coordinates that have these units.
void append_conversions(const Axes& units, int highest_degree, std::vector<double>& matrices);

}  // namespace clstream::core::grid
