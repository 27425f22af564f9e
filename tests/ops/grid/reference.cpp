#include "reference.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

namespace {

using Triple = std::array<int, 3>;
using Position = std::array<double, 3>;

Triple once(int axis, Triple orders = {}) {
  ++orders[axis];
  return orders;
}

// weight * multiplier * (a differentiated) * (b differentiated)
struct Term {
  double weight;
  Triple of_a{}, of_b{};
  int times_r_minus_b = -1, times_core = -1;  // an axis
};

std::vector<Term> terms_of(int func) {
  const int i = func % 10 - 1;
  switch (func / 100) {
    case 1: return {{1}};
    case 2: return {{0.5, once(0), once(0)}, {0.5, once(1), once(1)}, {0.5, once(2), once(2)}};
    case 3: return {{1, {}, once(i)}, {-1, once(i)}};
    case 4: return {{1, {}, once(func / 10 % 10 - 1), i}, {-1, once(func / 10 % 10 - 1), {}, i}};
    case 5: return {{1, once(i)}, {1, {}, once(i)}};
    case 6: return {{1, once(i), once(i)}};
    case 7: return {{1, once(i, once((i + 1) % 3)), once(i, once((i + 1) % 3))}};
    case 8: return {{1, once(i, once(i)), once(i, once(i))}};
    case 9: return {i < 3 ? Term{-1, once(i)} : Term{-1, {}, once(i - 3)}};
    default: return {{1, {}, {}, -1, i}};
  }
}

// A derivative of x^l exp(-exponent x^2), without the exponential.
double derivative(int order, int l, double exponent, double x) {
  if (order == 0) return l < 0 ? 0 : std::pow(x, l);
  return l * derivative(order - 1, l - 1, exponent, x) - 2 * exponent * derivative(order - 1, l + 1, exponent, x);
}

// One primitive's part of a set's functions.
struct Side {
  Side(const TestSystem& s, int atom, int set, int primitive)
      : basis(s.basis_of(atom)),
        atom(atom - s.base),
        set(set - s.base),
        primitive(primitive - s.base),
        first_function(basis.first_functions[this->set] - s.base),
        exponent(basis.exponents[this->set * basis.max_primitives + this->primitive]) {}

  [[nodiscard]] Values functions(const Triple& orders) const {
    const int max_l = basis.max_l[set];
    std::array<std::array<double, 9>, 3> factors{};
    for (int i = 0; i < 3; ++i) {
      for (int l = 0; l <= max_l; ++l) factors[i][l] = derivative(orders[i], l, exponent, r[i]);
    }
    const double gaussian = std::exp(-exponent * (r[0] * r[0] + r[1] * r[1] + r[2] * r[2]));
    Values values(basis.function_counts[set]);
    const double* column = basis.contraction + first_function * basis.max_columns +
                           primitive * (max_l + 1) * (max_l + 2) * (max_l + 3) / 6;
    for (int l = 0; l <= max_l; ++l) {
      for (int x = l; x >= 0; --x) {
        for (int z = 0; z <= l - x; ++z, ++column) {
          const double cartesian = gaussian * factors[0][x] * factors[1][l - x - z] * factors[2][z];
          for (size_t f = 0; l >= basis.min_l[set] && f < values.size(); ++f)
            values[f] += column[f * basis.max_columns] * cartesian;
        }
      }
    }
    return values;
  }

  const clstream_grid_basis& basis;
  int atom, set, primitive, first_function;
  double exponent;
  Position r{};  // of the present point, from the atom
};

class TaskSum {
public:
  TaskSum(const TestSystem& s, size_t task, int func, bool with_forces, Expected& sums)
      : s_(s),
        task_(task),
        level_(s.level[task] - s.base),
        grid_(s.levels[level_]),
        a_(s, s.atom_a[task], s.set_a[task], s.primitive_a[task]),
        b_(s, s.atom_b[task], s.set_b[task], s.primitive_b[task]),
        terms_(terms_of(func)),
        with_forces_(with_forces),
        sums_(sums) {
    for (int i = 0; i < 3; ++i)
      middle_[i] =
          s.positions[3 * a_.atom + i] + b_.exponent / (a_.exponent + b_.exponent) * s.separation[3 * task + i];
  }

  void add_points() {
    const double radius = s_.radius[task_];
    double longest = 0;
    for (int i = 0; i < 9; ++i) longest = std::max(longest, std::abs(grid_.step[i / 3][i % 3]));
    if (2 * radius < longest) return;
    Triple below{};
    Triple reach{};
    for (int i = 0; i < 3; ++i) {
      const auto& inverse = grid_.inverse_step;
      below[i] = std::floor(inverse[0][i] * middle_[0] + inverse[1][i] * middle_[1] + inverse[2][i] * middle_[2]);
      reach[i] = radius * std::hypot(inverse[0][i], inverse[1][i], inverse[2][i]) + 3;
    }
    Triple o{};
    for (o[2] = -reach[2]; o[2] <= reach[2]; ++o[2]) {
      for (o[1] = -reach[1]; o[1] <= reach[1]; ++o[1]) {
        for (o[0] = -reach[0]; o[0] <= reach[0]; ++o[0])
          try_point({below[0] + o[0], below[1] + o[1], below[2] + o[2]}, o);
      }
    }
  }

private:
  [[nodiscard]] bool in_stepped_sphere(const Triple& offset) const {
    const auto h = [&](int i) { return grid_.step[i][i]; };
    const auto d = [&](int i) { return offset[i] <= 0 ? -offset[i] : offset[i] - 1; };
    const auto m = [&](int i, double s) {
      return std::floor(1e-8 + std::sqrt(std::max(0.0, s)) * grid_.inverse_step[i][i]);
    };
    const double least = std::min({h(0), h(1), h(2)});
    const double whole = std::pow(least * std::max(1.0, std::ceil(s_.radius[task_] / least)), 2);
    const double in_plane = whole - std::pow(d(2) * h(2), 2);
    return d(2) <= m(2, whole) && d(1) <= m(1, in_plane) && d(0) <= m(0, in_plane - std::pow(d(1) * h(1), 2));
  }

  void try_point(const Triple& q, const Triple& offset) {
    const int mask = s_.mask[task_];
    double distance_squared = 0;
    Triple u{};
    for (int i = 0; i < 3; ++i) {
      u[i] = ((q[i] - grid_.shift[i]) % grid_.period[i] + grid_.period[i]) % grid_.period[i];
      if (u[i] >= grid_.size[i] || ((mask & 1 << 2 * i) != 0 && u[i] < grid_.border[i])) return;
      if ((mask & 2 << 2 * i) != 0 && u[i] >= grid_.size[i] - grid_.border[i]) return;
      long double r = 0;  // in a sharp cell its terms cancel
      for (int k = 0; k < 3; ++k) r += q[k] * static_cast<long double>(grid_.step[k][i]);
      distance_squared += std::pow(static_cast<double>(r - middle_[i]), 2);
      a_.r[i] = static_cast<double>(r - s_.positions[3 * a_.atom + i]);
      b_.r[i] = a_.r[i] - s_.separation[3 * task_ + i];
    }
    const bool stepped = (s_.flags & CLSTREAM_GRID_ORTHORHOMBIC) != 0 && mask == 0;
    if (stepped ? !in_stepped_sphere(offset) : std::sqrt(distance_squared) > s_.radius[task_]) return;
    for (const Term& term : terms_) add_term(term, u[0] + grid_.size[0] * (u[1] + grid_.size[1] * u[2]));
  }

  // Returns the density of the two lists of functions, and adds `potential` times their products to the block.
  double pair_up(const Values& of_a, const Values& of_b, double potential) {
    double density = 0;
    for (int i = 0; i < std::ssize(of_a); ++i) {
      for (int j = 0; j < std::ssize(of_b); ++j) {
        const int mu = a_.first_function + i;
        const int nu = b_.first_function + j;
        const int element =
            s_.block_offsets[s_.block[task_] - s_.base] +
            (a_.atom <= b_.atom ? mu + nu * a_.basis.function_count : nu + mu * b_.basis.function_count);
        density += s_.density[element] * of_a[i] * of_b[j];
        sums_.integrals.blocks[element] += potential * of_a[i] * of_b[j];
      }
    }
    return a_.atom == b_.atom ? density : 2 * density;
  }

  void add_term(const Term& term, size_t point) {
    double weight = term.weight;
    if (term.times_r_minus_b >= 0) weight *= b_.r[term.times_r_minus_b];
    if (term.times_core >= 0) weight *= 2 * a_.exponent * a_.r[term.times_core];
    const double potential = weight * s_.potential[level_][point];
    const Values of_a = a_.functions(term.of_a);
    const Values of_b = b_.functions(term.of_b);
    sums_.grids[level_][point] += weight * pair_up(of_a, of_b, potential);
    for (int j = 0; with_forces_ && j < 3; ++j) {
      const double on_a = -potential * pair_up(a_.functions(once(j, term.of_a)), of_b, 0);
      const double on_b = -potential * pair_up(of_a, b_.functions(once(j, term.of_b)), 0);
      sums_.integrals.forces[3 * a_.atom + j] += on_a;
      sums_.integrals.forces[3 * b_.atom + j] += on_b;
      for (int i = 0; i < 3; ++i) sums_.integrals.virial[3 * i + j] += a_.r[i] * on_a + b_.r[i] * on_b;
    }
  }

  const TestSystem& s_;
  size_t task_;
  int level_;
  const clstream_grid_level& grid_;
  Side a_, b_;
  std::vector<Term> terms_;
  bool with_forces_;
  Expected& sums_;
  Position middle_{};
};

}  // namespace

std::vector<int> all_funcs() {
  std::vector funcs{100, 200};
  for (const int stem : {300, 410, 420, 430, 500, 600, 700, 800, 900, 903, 1000}) {
    for (int i = 1; i <= 3; ++i) funcs.push_back(stem + i);
  }
  return funcs;
}

Expected reference(const TestSystem& system, int func, bool with_forces) {
  Expected sums{{}, {Values(system.density.size()), Values(system.positions.size()), Values(9)}};
  for (const Values& grid : system.potential) sums.grids.emplace_back(grid.size());
  for (size_t task = 0; task < system.level.size(); ++task) TaskSum(system, task, func, with_forces, sums).add_points();
  return sums;
}

double error_of(const Values& found, const Values& expected) {
  double largest = 1e-300;
  double error = found.size() == expected.size() ? 0 : INFINITY;
  for (size_t i = 0; i < std::min(found.size(), expected.size()); ++i) {
    largest = std::max(largest, std::abs(expected[i]));
    error = std::isnan(found[i]) ? INFINITY : std::max(error, std::abs(found[i] - expected[i]));
  }
  return error / largest;
}

void check_grids(const std::vector<Values>& found, const std::vector<Values>& expected, double allowed) {
  for (size_t level = 0; level < found.size(); ++level) CHECK(error_of(found[level], expected[level]) < allowed);
}

void check_against_reference(const TestSystem& system, int func, int most_derivatives, double allowed) {
  CAPTURE(func);
  const Expected expected = reference(system, func, most_derivatives > 0);
  REQUIRE(std::ranges::count(expected.integrals.blocks, 0) < std::ssize(expected.integrals.blocks));
  const TestList list(system);
  check_grids(list.collocate(func), expected.grids, allowed);
  for (int derivatives = 0; derivatives <= most_derivatives; ++derivatives) {
    CAPTURE(derivatives);
    const Integrated found = list.integrate(func, derivatives);
    CHECK(error_of(found.blocks, expected.integrals.blocks) < allowed);
    if (derivatives > 0) CHECK(error_of(found.forces, expected.integrals.forces) < allowed);
    if (derivatives > 1) CHECK(error_of(found.virial, expected.integrals.virial) < allowed);
  }
}
