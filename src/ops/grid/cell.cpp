#include "ops/grid/cell.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.hpp"

namespace clstream::core::grid {
namespace {

constexpr int longest_period = 1 << 16;
// The kernels raise steps to the power 20, which must leave room in a double for the other factors.
constexpr double least_step = 1e-12, greatest_step = 1e12;

void check_extents(const clstream_grid_level& level, int name) {
  double points = 1;
  for (int i = 0; i < 3; ++i) {
    require(level.period[i] >= 1 && level.period[i] <= longest_period,
            "level {}: the period along axis {} is {}, and not from 1 to {}", name, i, level.period[i], longest_period);
    require(level.size[i] >= 0 && level.border[i] >= 0, "level {}: along axis {}, the size is {} and the border {}",
            name, i, level.size[i], level.border[i]);
    points *= std::max(level.size[i], 1);
  }
  require(points < 0x1p31, "level {}: {} points are 2^31 or more", name, fmt::join(level.size, " x "));
}

void check_steps(const clstream_grid_level& level, int name, bool orthorhombic) {
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      double product = 0;
      for (int k = 0; k < 3; ++k) product += level.step[i][k] * level.inverse_step[k][j];
      require(std::abs(product - (i == j ? 1 : 0)) < 1e-8,
              "level {}: the cell is singular, or the inverse is not that of the steps {}: their product has {} at "
              "({}, {})",
              name, level.step, product, i, j);
      require(!orthorhombic || (i == j ? level.step[i][i] > 0 : std::abs(level.step[i][j]) <= 1e-10 * level.step[i][i]),
              "level {}: the steps {} do not point along the axes, but the cell is said to be orthorhombic", name,
              level.step);
    }
  }
}

void check_lengths(const clstream_grid_level& level, int name) {
  for (int i = 0; i < 3; ++i) {
    const double length = std::hypot(level.step[i][0], level.step[i][1], level.step[i][2]);
    require(length >= least_step && length <= greatest_step,
            "level {}: the step along axis {} has the length {}, and not one from {} to {}", name, i, length,
            least_step, greatest_step);
  }
}

// The columns of the inverse. The caller's may have only 8 digits, which a step of Newton's method doubles.
Axes normals_of(const Axes& steps, const clstream_grid_level& level) {
  Axes given;
  for (int i = 0; i < 3; ++i) given[i] = {level.inverse_step[0][i], level.inverse_step[1][i], level.inverse_step[2][i]};
  Axes normals = given;
  for (int i = 0; i < 3; ++i) {
    for (int k = 0; k < 3; ++k) {
      const double excess = dot(steps[k], given[i]) - (i == k ? 1 : 0);
      for (int j = 0; j < 3; ++j) normals[i][j] -= excess * given[k][j];
    }
  }
  return normals;
}

// A sum that keeps its rounding errors, and so its digits when large terms cancel.
class CompensatedSum {
public:
  void add(double term) {
    const double sum = sum_ + term;
    const double taken = sum - sum_;
    lost_ += (sum_ - (sum - taken)) + (term - taken);
    sum_ = sum;
  }
  void add_product(double a, double b) {
    add(a * b);
    lost_ += std::fma(a, b, -(a * b));
  }
  [[nodiscard]] double value() const { return sum_ + lost_; }

private:
  double sum_ = 0, lost_ = 0;
};

}  // namespace

Cell::Cell(const clstream_grid_level& level, int name, bool orthorhombic) : given_(level), orthorhombic_(orthorhombic) {
  check_extents(level, name);
  check_steps(level, name, orthorhombic);
  check_lengths(level, name);
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      steps_[i][j] = orthorhombic && i != j ? 0 : level.step[i][j];
      longest_component_ = std::max(longest_component_, std::abs(steps_[i][j]));
      record_.is_skew |= i != j && steps_[i][j] != 0 ? 1 : 0;
    }
  }
  normals_ = normals_of(steps_, level);
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) record_.metric[i][j] = dot(steps_[i], steps_[j]);
    record_.steps_per_length[i] = std::hypot(normals_[i][0], normals_[i][1], normals_[i][2]);
    record_.period[i] = level.period[i];
    record_.size[i] = level.size[i];
    record_.border[i] = level.border[i];
    longest_step_ = std::max(longest_step_, std::sqrt(record_.metric[i][i]));
  }
  for (const int c : {1, 2}) record_.upright[c - 1] = UprightFrame(steps_, c).record;
  shortest_step_ = std::min({steps_[0][0], steps_[1][1], steps_[2][2]});
  most_steps_per_length_ = std::ranges::max(record_.steps_per_length);
}

double Cell::points_within(double radius) const {
  double points = 4 * std::numbers::pi / 3;
  for (const double steps : record_.steps_per_length) points *= radius * steps;
  return points;
}

Vector Cell::in_steps(const Vector& position) const {
  return {dot(normals_[0], position), dot(normals_[1], position), dot(normals_[2], position)};
}

// In steps.
Vector Cell::origin_from(const Vector& anchor, const Site& site) const {
  Vector origin;
  for (int j = 0; j < 3; ++j) {
    CompensatedSum sum;
    sum.add(site.position[j]);
    sum.add(site.to_origin[j]);
    for (int i = 0; i < 3; ++i) {
      if (steps_[i][j] != 0) sum.add_product(-anchor[i], steps_[i][j]);
    }
    origin[j] = sum.value();
  }
  return in_steps(origin);
}

Sphere Cell::place(const Site& site, double exponent, double radius, int mask) const {
  constexpr double rounding_of_anchor = 1e-7;  // in steps; the schedule's tiles allow for it
  Sphere sphere{};
  sphere.exponent = exponent;
  sphere.mask = mask;
  sphere.is_stepped = orthorhombic_ && mask == 0 ? 1 : 0;
  sphere.radius = sphere.is_stepped ? shortest_step_ * std::max(1.0, std::ceil(radius / shortest_step_)) : radius;
  const auto& inverse = given_.inverse_step;
  Vector anchor;
  for (int i = 0; i < 3; ++i)
    anchor[i] = std::floor(dot({inverse[0][i], inverse[1][i], inverse[2][i]}, site.rounded_middle));
  const Vector origin = origin_from(anchor, site);
  const Vector to_middle = in_steps(site.to_middle);
  for (int i = 0; i < 3; ++i) {
    // Far from the cell, the rounded middle may miss the true one's anchor.
    const double middle = origin[i] + to_middle[i];
    const double missed = std::abs(middle - 0.5) > 0.5 + rounding_of_anchor ? std::floor(middle) : 0;
    sphere.origin[i] = origin[i] - missed;
    sphere.middle[i] = middle - missed;
    const auto stored =
        static_cast<int>((static_cast<int64_t>(anchor[i] + missed) - given_.shift[i]) % given_.period[i]);
    sphere.anchor[i] = stored < 0 ? stored + given_.period[i] : stored;
  }
  return sphere;
}

// A geometric series starts outside the sphere and runs through it, so its terms must stay far from overflow. That
// holds for any task but one whose radius is many times its width, or whose width is a small part of a step.
int Cell::method_for(const Sphere& sphere) const {
  constexpr double largest_exponent = 600;
  if (!record_.is_skew) return METHOD_SEPARABLE;
  const auto reach = [&](int axis) { return sphere.radius * record_.steps_per_length[axis] + 1; };
  const auto& metric = record_.metric;
  for (const auto& [along, other] : {std::pair{1, 2}, {2, 1}}) {
    const double tilt = std::abs(metric[0][along]) * reach(0) + std::abs(metric[other][along]) * reach(other);
    const double length = std::max<double>(2 * reach(along), TILE_Z);
    const double inside = metric[along][along] * reach(along) * reach(along);
    if (sphere.exponent * (inside + 2 * tilt * length) > largest_exponent) return METHOD_DIRECT;
  }
  return METHOD_SHEARED;
}

void Cell::append_conversions(int highest_degree, std::vector<double>& matrices, Level& level) const {
  std::ranges::fill(level.first_conversion, std::ssize(matrices));
  grid::append_conversions(steps_, highest_degree, matrices);
  if (record_.is_skew == 0) return;  // its steps are upright
  for (const auto& [frame, axis] : {std::pair{FRAME_UPRIGHT_Y, 1}, {FRAME_UPRIGHT_Z, 2}}) {
    level.first_conversion[frame] = std::ssize(matrices);
    grid::append_conversions(UprightFrame(steps_, axis).units, highest_degree, matrices);
  }
}

}  // namespace clstream::core::grid
