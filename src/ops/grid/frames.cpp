#include "ops/grid/frames.hpp"

#include <algorithm>
#include <cmath>

#include "ops/grid/powers.hpp"

namespace clstream::core::grid {
namespace {

// Takes from `vector` its part along `unit`, and returns how many units that was.
double remove_part_along(const Vector& unit, Vector& vector) {
  const double part = dot(vector, unit) / dot(unit, unit);
  for (int i = 0; i < 3; ++i) vector[i] = std::fma(-part, unit[i], vector[i]);
  return part;
}

// A Cartesian coordinate is a sum over the steps. This is the most that the magnitudes of its terms add up to at a
// distance of 1. It is 1 at right angles, 1.5 at 60 degrees and 11 at 10.
double cancellation_in(const Axes& steps, const Axes& normals) {
  double largest = 1;
  for (int axis = 0; axis < 3; ++axis) {
    for (const Vector& signs : {Vector{1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1}}) {
      Vector sum{};
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) sum[j] += signs[i] * steps[i][axis] * normals[i][j];
      }
      largest = std::max(largest, std::sqrt(dot(sum, sum)));
    }
  }
  return largest;
}

}  // namespace

UprightFrame::UprightFrame(const Axes& steps, int c) : units(steps) {
  const int b = 3 - c;
  record.bc = remove_part_along(units[c], units[b]);
  record.xc = remove_part_along(units[c], units[0]);
  record.xb = remove_part_along(units[b], units[0]);
  record.xx = dot(units[0], units[0]);
  record.bb = dot(units[b], units[b]);
}

// Each degree multiplies the rounding errors by the cancellation, and the Gaussian's exponent has the degree 2.
int highest_degree_in_steps(const Axes& steps, const Axes& normals) {
  constexpr double tolerable_loss = 1000;
  constexpr int beyond_any_task = 64;
  const double cancellation = cancellation_in(steps, normals);
  int degree = 0;
  double loss = cancellation;
  for (; degree < beyond_any_task && loss <= tolerable_loss; ++degree) loss *= cancellation;
  return degree >= 2 ? degree : -1;
}

void append_conversions(const Axes& units, int highest_degree, std::vector<double>& matrices) {
  std::vector<double> lower{1};
  matrices.push_back(1);
  for (int n = 1; n <= highest_degree; ++n) {
    std::vector<double> matrix(TERMS_OF(n) * TERMS_OF(n));
    // Each monomial is a lower one times a Cartesian coordinate, which is a sum over the units.
    for_each_power_of(n, [&](int i, int j, int k) {
      const int axis = i > 0 ? 0 : (j > 0 ? 1 : 2);
      const int parent = TERM_YZ(j - (axis == 1 ? 1 : 0), k - (axis == 2 ? 1 : 0));
      for_each_power_of(n - 1, [&](int, int y, int z) {
        const std::array raised{TERM_YZ(y, z), TERM_YZ(y + 1, z), TERM_YZ(y, z + 1)};
        for (int s = 0; s < 3; ++s) {
          matrix[raised[s] * TERMS_OF(n) + TERM_YZ(j, k)] +=
              units[s][axis] * lower[TERM_YZ(y, z) * TERMS_OF(n - 1) + parent];
        }
      });
    });
    matrices.insert(matrices.end(), matrix.begin(), matrix.end());
    lower = std::move(matrix);
  }
}

}  // namespace clstream::core::grid
