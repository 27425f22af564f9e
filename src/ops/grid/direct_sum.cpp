#include "ops/grid/direct_sum.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/grid/powers.hpp"

namespace clstream::core::grid {
namespace {

using Point = std::array<int, 3>;
// A function's value, and then its gradient.
using Value = std::array<double, 4>;

double square(const Vector& v) { return dot(v, v); }

// One primitive's part of each function of the basis, at `r` from the atom.
std::vector<Value> functions_at(const SampleBasis& basis, int primitive, const Vector& r) {
  const double exponent = basis.exponents[primitive];
  const double gaussian = std::exp(-exponent * square(r));
  const int columns = TERMS_UP_TO(basis.max_l);
  std::vector<Value> functions(basis.function_count);
  for (int l = basis.min_l; l <= basis.max_l; ++l) {
    for_each_power_of(l, [&](int i, int j, int k) {
      Value cartesian{gaussian, gaussian, gaussian, gaussian};
      for (int axis = 0; axis < 3; ++axis) {
        double power = 1;
        double slope = 0;
        for (int n = Point{i, j, k}[axis]; n > 0; --n) slope = slope * r[axis] + std::exchange(power, power * r[axis]);
        for (int part = 0; part < 4; ++part)
          cartesian[part] *= part == axis + 1 ? slope - 2 * exponent * r[axis] * power : power;
      }
      for (int f = 0; f < basis.function_count; ++f) {
        const double coefficient = basis.contraction[(f * basis.primitive_count + primitive) * columns + TERM(i, j, k)];
        for (int part = 0; part < 4; ++part) functions[f][part] += coefficient * cartesian[part];
      }
    });
  }
  return functions;
}

bool is_in_stepped_sphere(const clstream_grid_level& level, double radius, const Point& offset) {
  const double step = std::min({level.step[0][0], level.step[1][1], level.step[2][2]});
  double room = std::pow(step * std::max(1.0, std::ceil(radius / step)), 2);
  for (int i = 2; i >= 0; --i) {
    const int steps = offset[i] > 0 ? offset[i] - 1 : -offset[i];
    if (steps > std::floor(1e-8 + std::sqrt(std::max(0.0, room)) * level.inverse_step[i][i])) return false;
    room -= std::pow(steps * level.step[i][i], 2);
  }
  return true;
}

bool is_below_half_a_step(const clstream_grid_level& level, double radius) {
  return std::ranges::any_of(level.step, [&](const auto& step) {
    return std::ranges::any_of(step, [&](double component) { return 2 * radius < std::abs(component); });
  });
}

// Negative if the point is masked, or not stored.
long stored_at(const clstream_grid_level& level, int mask, const Point& point) {
  long index = 0;
  for (int i = 2; i >= 0; --i) {
    const int stored = ((point[i] - level.shift[i]) % level.period[i] + level.period[i]) % level.period[i];
    if (stored < (mask >> 2 * i & 1) * level.border[i]) return -1;
    if (stored >= level.size[i] - (mask >> (2 * i + 1) & 1) * level.border[i]) return -1;
    index = index * level.size[i] + stored;
  }
  return index;
}

class Summer {
public:
  Summer(const Sample& sample, const std::vector<double>& density, const Grids& potential)
      : results(sample), sample_(sample), density_(density), potential_(potential) {}

  void add_task(const SampleTask& task) {
    const clstream_grid_level& level = sample_.levels[task.level];
    if (is_below_half_a_step(level, task.radius)) return;
    const double a = sample_.basis_of(task.atom[0]).exponents[task.primitive[0]];
    const double b = sample_.basis_of(task.atom[1]).exponents[task.primitive[1]];
    Vector middle = sample_.positions[task.atom[0]];
    for (int i = 0; i < 3; ++i) middle[i] += b / (a + b) * task.separation[i];
    Point anchor{};
    int reach = 0;
    for (int i = 0; i < 3; ++i) {
      const Vector normal{level.inverse_step[0][i], level.inverse_step[1][i], level.inverse_step[2][i]};
      anchor[i] = static_cast<int>(std::floor(normal[0] * middle[0] + normal[1] * middle[1] + normal[2] * middle[2]));
      reach = std::max(reach, static_cast<int>(task.radius * std::sqrt(square(normal))) + 2);
    }
    const int width = 2 * reach + 1;
    for (int i = 0; i < width * width * width; ++i)
      try_point(task, middle, anchor, {i % width - reach, i / width % width - reach, i / width / width - reach});
  }

  Results results;

private:
  void try_point(const SampleTask& task, const Vector& middle, const Point& anchor, const Point& offset) {
    const clstream_grid_level& level = sample_.levels[task.level];
    const Point point{anchor[0] + offset[0], anchor[1] + offset[1], anchor[2] + offset[2]};
    Vector from_middle;
    std::array<Vector, 2> from_atom{};
    for (int i = 0; i < 3; ++i) {
      const double r = point[0] * level.step[0][i] + point[1] * level.step[1][i] + point[2] * level.step[2][i];
      from_middle[i] = r - middle[i];
      from_atom[0][i] = r - sample_.positions[task.atom[0]][i];
      from_atom[1][i] = from_atom[0][i] - task.separation[i];
    }
    const bool inside = sample_.orthorhombic && task.mask == 0 ? is_in_stepped_sphere(level, task.radius, offset)
                                                               : square(from_middle) <= task.radius * task.radius;
    const long stored = inside ? stored_at(level, task.mask, point) : -1;
    if (stored >= 0) add_point(task, from_atom, potential_.starts[task.level] + stored);
  }

  void add_point(const SampleTask& task, const std::array<Vector, 2>& from_atom, size_t point) {
    const auto a = functions_at(sample_.basis_of(task.atom[0]), task.primitive[0], from_atom[0]);
    const auto b = functions_at(sample_.basis_of(task.atom[1]), task.primitive[1], from_atom[1]);
    const double potential = potential_.values[point];
    std::array<Value, 2> density{};  // differentiated on either side
    for (size_t m = 0; m < a.size(); ++m) {
      for (size_t n = 0; n < b.size(); ++n) {
        const size_t element =
            sample_.block_offsets[task.block] + (task.atom[0] <= task.atom[1] ? m + n * a.size() : n + m * b.size());
        const double amount = (task.atom[0] == task.atom[1] ? 1 : 2) * density_[element];
        results.blocks[element] += potential * a[m][0] * b[n][0];
        for (int part = 0; part < 4; ++part) {
          density[0][part] += amount * a[m][part] * b[n][0];
          density[1][part] += amount * a[m][0] * b[n][part];
        }
      }
    }
    results.grids.values[point] += density[0][0];
    for (int side = 0; side < 2; ++side) {
      for (int j = 0; j < 3; ++j) {
        const double force = -potential * density[side][j + 1];
        results.forces[3 * task.atom[side] + j] += force;
        for (int i = 0; i < 3; ++i) results.virial[3 * i + j] += from_atom[side][i] * force;
      }
    }
  }

  const Sample& sample_;
  const std::vector<double>& density_;
  const Grids& potential_;
};

}  // namespace

Results::Results(const Sample& sample)
    : grids(sample), blocks(sample.block_elements), forces(3 * sample.positions.size()), virial(9) {}

Results direct_sum(const Sample& sample, const std::vector<double>& density, const Grids& potential) {
  Summer summer(sample, density, potential);
  for (const SampleTask& task : sample.tasks) summer.add_task(task);
  return std::move(summer.results);
}

bool agree(const std::vector<double>& found, const std::vector<double>& expected) {
  double largest = 0;
  for (const double value : expected) largest = std::max(largest, std::abs(value));
  const auto is_close = [&](double x, double y) { return std::islessequal(std::abs(x - y), 1e-11 * largest); };
  return largest > 0 && std::ranges::equal(found, expected, is_close);
}

}  // namespace clstream::core::grid
