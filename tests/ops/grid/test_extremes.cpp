// Cells and values at which digits are easily lost. The suite runs once for each family.
#include <cmath>
#include <utility>

#include "reference.hpp"
#include "repeats.hpp"
#include "support.hpp"

namespace {

// Each angle alone, all three together, and three that leave the cell nearly flat.
std::vector<Angles> cells_as_sharp_as(double angle) {
  const double obtuse = 180 - angle;
  return {{angle, 90, 90},  {90, angle, 90},          {90, 90, angle},       {obtuse, 90, 90},
          {90, obtuse, 90}, {90, 90, obtuse},         {angle, angle, angle}, {angle, obtuse, obtuse},
          {angle, 88, 89},  {60, 60, 120 - angle / 8}};
}

SystemRecipe recipe_for(const Angles& angles, int l, unsigned seed) {
  return {.seed = seed,
          .shape = seed % 2 == 0 ? CellShape::angled : CellShape::angled_and_turned,
          .angles = angles,
          .min_l = static_cast<int>(seed / 2 % (l + 1)),
          .max_l = l,
          .tasks = l < 3 ? 12 : 4,
          .most_steps = 3,
          .distributed = seed % 3 == 0};
}

void check_cell(const Angles& angles, int l, unsigned seed, int func = CLSTREAM_GRID_AB, int most_derivatives = 2) {
  INFO("seed ", seed, ", l = ", l, ", angles ", angles[0], " ", angles[1], " ", angles[2]);
  TestSystem system(recipe_for(angles, l, seed));
  // The first task, which has the largest radius, gets the highest degree and all its points.
  for (auto* column : {&system.set_a, &system.set_b, &system.primitive_a, &system.primitive_b, &system.mask})
    column->front() = 0;
  // In any cell, expanding a power about the other atom multiplies the rounding by up to 3^l.
  check_against_reference(system, func, most_derivatives, l < 6 ? tolerance : 10 * tolerance);
}

// The same problem in another unit of length.
void scale_lengths(TestSystem& system, double factor) {
  for (Values* lengths : {&system.positions, &system.radius, &system.separation}) {
    for (double& length : *lengths) length *= factor;
  }
  for (TestBasis& basis : system.basis_arrays) {
    for (double& exponent : basis.exponents) exponent /= factor * factor;
  }
  for (clstream_grid_level& level : system.levels) {
    for (int i = 0; i < 9; ++i) {
      level.step[i / 3][i % 3] *= factor;
      level.inverse_step[i / 3][i % 3] /= factor;
    }
  }
}

void check_same_results(const TestSystem& system, const Expected& expected) {
  const TestList list(system);
  check_grids(list.collocate(CLSTREAM_GRID_AB), expected.grids);
  const Integrated found = list.integrate(CLSTREAM_GRID_AB, 2);
  const Integrated& integrals = expected.integrals;
  check_grids({found.blocks, found.forces, found.virial}, {integrals.blocks, integrals.forces, integrals.virial});
}

constexpr std::array square_and_skew{CellShape::orthorhombic, CellShape::skew};

}  // namespace

TEST_SUITE_BEGIN("extremes");

TEST_CASE("angles down to 5 degrees, at every angular momentum") {
  unsigned seed = 0;
  for (const double angle : {5, 10, 20, 30, 45, 60}) {
    for (const Angles& angles : cells_as_sharp_as(angle)) {
      for (int l = 0; l <= 8; ++l) {
        ++seed;
        check_cell(angles, l, seed, seed % 7 == 0 ? CLSTREAM_GRID_DADB : CLSTREAM_GRID_AB);
      }
    }
  }
}

TEST_CASE("every func in sharp cells") {
  const std::vector<Angles> cells = cells_as_sharp_as(8);
  unsigned seed = 0;
  for (const int func : all_funcs()) {
    for (const int l : {0, 2, 8}) {
      ++seed;
      check_cell(cells[seed % cells.size()], l, seed, func, 0);
    }
  }
}

TEST_CASE("reproducible sums in sharp cells") {
  const Reproducibly throughout;
  unsigned seed = 0;
  for (const Angles& angles : cells_as_sharp_as(5)) check_cell(angles, 8, ++seed);
}

TEST_CASE("a cell with an angle of a tenth of a degree") {
  for (const int l : {0, 8}) {
    TestSystem system(recipe_for({90, 90, 0.1}, l, 2));
    std::ranges::fill(system.radius, 0.2);
    check_against_reference(system);
  }
}

TEST_CASE("the least and the greatest steps") {
  for (const CellShape shape : square_and_skew) {
    for (const double factor : {1e-11, 1e12}) {
      for (const int l : {1, 8}) {
        TestSystem system({.shape = shape, .min_l = l, .max_l = l, .tasks = 4, .most_steps = 3});
        scale_lengths(system, factor);
        check_against_reference(system, CLSTREAM_GRID_DADB);
      }
    }
  }
}

TEST_CASE("atoms that are a hundred million steps from the cell, whose inverse has only nine digits") {
  for (const CellShape shape : square_and_skew) {
    TestSystem system({.shape = shape});
    std::ranges::fill(system.level, 0);
    clstream_grid_level& level = system.levels[0];
    const double steps = 1e8 - std::fmod(1e8, level.period[0]);
    Values far = system.positions;
    for (size_t i = 0; i < far.size(); ++i) {
      far[i] += 0.1 + steps * level.step[0][i % 3];
      system.positions[i] = std::fma(-steps, level.step[0][i % 3], far[i]);
    }
    const Expected at_home = reference(system, CLSTREAM_GRID_AB, true);
    system.positions = far;
    check_same_results(system, at_home);
    for (double& element : level.inverse_step[0]) element *= 1 + 5e-9;
    check_same_results(system, at_home);
  }
}

TEST_CASE("the narrowest Gaussians, and flat ones") {
  for (const CellShape shape : square_and_skew) {
    for (const double exponent : {1e-300, 1e-9, 3e8}) {
      CAPTURE(exponent);
      TestSystem system({.shape = shape, .min_l = 1, .max_l = 1, .tasks = 8});
      for (TestBasis& basis : system.basis_arrays) std::ranges::fill(basis.exponents, exponent);
      // Even the narrowest then reach the point 0.
      for (double& position : system.positions) position = 2e-5 + 1e-6 * position;
      for (double& distance : system.separation) distance *= 1e-5;
      check_against_reference(system);
    }
  }
}

TEST_CASE("primitives that are far out of touch add nothing") {
  TestSystem system({.min_l = 8, .max_l = 8, .tasks = 4, .most_steps = 3});
  scale_lengths(system, 1e12);
  const double radius = std::exchange(system.radius[1], 0);
  const Expected without_it = reference(system, CLSTREAM_GRID_AB, true);
  system.radius[1] = radius + 1e12;
  system.separation[3] = 1e20;
  check_same_results(system, without_it);
}

TEST_SUITE_END();
