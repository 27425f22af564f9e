#include "grid/cell.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "entry.hpp"
#include "grid/powers.hpp"

namespace clstream::grid {
namespace {

using extras::require;

constexpr int longest_period = 1 << 16;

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

}  // namespace

Cell::Cell(const clstream_grid_level& level, int name, bool orthorhombic) : given_(level), orthorhombic_(orthorhombic) {
  check_extents(level, name);
  check_steps(level, name, orthorhombic);
  auto& step = given_.step;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      if (orthorhombic && i != j) step[i][j] = 0;
      longest_component_ = std::max(longest_component_, std::abs(step[i][j]));
      record_.is_skew |= i != j && step[i][j] != 0 ? 1 : 0;
    }
  }
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j)
      record_.metric[i][j] = step[i][0] * step[j][0] + step[i][1] * step[j][1] + step[i][2] * step[j][2];
    const auto& inverse = level.inverse_step;
    record_.steps_per_length[i] = std::hypot(inverse[0][i], inverse[1][i], inverse[2][i]);
    record_.period[i] = level.period[i];
    record_.size[i] = level.size[i];
    record_.border[i] = level.border[i];
  }
  shortest_step_ = std::min({step[0][0], step[1][1], step[2][2]});
  most_steps_per_length_ = std::ranges::max(record_.steps_per_length);
}

double Cell::points_within(double radius) const {
  double points = 4 * std::numbers::pi / 3;
  for (const double steps : record_.steps_per_length) points *= radius * steps;
  return points;
}

Vector Cell::in_steps(const Vector& position) const {
  Vector steps{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) steps[i] += given_.inverse_step[j][i] * position[j];
  }
  return steps;
}

Sphere Cell::place(const Vector& middle, const Vector& origin, double exponent, double radius, int mask) const {
  Sphere sphere{};
  sphere.exponent = exponent;
  sphere.mask = mask;
  sphere.is_stepped = orthorhombic_ && mask == 0 ? 1 : 0;
  sphere.radius = sphere.is_stepped ? shortest_step_ * std::max(1.0, std::ceil(radius / shortest_step_)) : radius;
  const Vector steps = in_steps(middle);
  Vector to_middle = middle;
  Vector to_origin = origin;
  for (int i = 0; i < 3; ++i) {
    const double anchor = std::floor(steps[i]);
    const auto stored = static_cast<int>((static_cast<int64_t>(anchor) - given_.shift[i]) % given_.period[i]);
    sphere.anchor[i] = stored < 0 ? stored + given_.period[i] : stored;
    for (int j = 0; j < 3; ++j) {
      to_middle[j] -= anchor * given_.step[i][j];
      to_origin[j] -= anchor * given_.step[i][j];
    }
  }
  std::ranges::copy(in_steps(to_middle), sphere.middle);
  std::ranges::copy(in_steps(to_origin), sphere.origin);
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

void Cell::append_conversions(int highest_degree, std::vector<double>& matrices) const {
  std::vector<double> lower{1};
  matrices.push_back(1);
  for (int n = 1; n <= highest_degree; ++n) {
    std::vector<double> matrix(TERMS_OF(n) * TERMS_OF(n));
    // Each monomial is a lower one times a Cartesian coordinate, which is a sum over the steps.
    for_each_power_of(n, [&](int i, int j, int k) {
      const int axis = i > 0 ? 0 : (j > 0 ? 1 : 2);
      const int parent = TERM_YZ(j - (axis == 1 ? 1 : 0), k - (axis == 2 ? 1 : 0));
      for_each_power_of(n - 1, [&](int, int y, int z) {
        const std::array raised{TERM_YZ(y, z), TERM_YZ(y + 1, z), TERM_YZ(y, z + 1)};
        for (int s = 0; s < 3; ++s) {
          matrix[raised[s] * TERMS_OF(n) + TERM_YZ(j, k)] +=
              given_.step[s][axis] * lower[TERM_YZ(y, z) * TERMS_OF(n - 1) + parent];
        }
      });
    });
    matrices.insert(matrices.end(), matrix.begin(), matrix.end());
    lower = std::move(matrix);
  }
}

}  // namespace clstream::grid
