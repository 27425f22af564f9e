// With reproducibility on, GRID is right and gives the same bits whatever the timing. It runs once for each family.
#include <algorithm>
#include <cmath>

#include "reference.hpp"
#include "repeats.hpp"

namespace {

// Many tasks share each point, block and atom.
constexpr SystemRecipe crowded{.max_l = 1, .tasks = 4000, .most_steps = 2, .most_points = 8};

Bytes all_results_of(const TestSystem& system) {
  const TestList list(system);
  const Integrated integrated = list.integrate(CLSTREAM_GRID_AB, 2);
  Bytes bits = bits_of(integrated.blocks, integrated.forces, integrated.virial);
  for (const Values& grid : list.collocate(CLSTREAM_GRID_AB)) append_bits(bits, grid);
  return bits;
}

void reverse_tasks(TestSystem& system) {
  for (auto* numbers : {&system.level, &system.atom_a, &system.atom_b, &system.set_a, &system.set_b,
                        &system.primitive_a, &system.primitive_b, &system.mask, &system.block})
    std::ranges::reverse(*numbers);
  std::ranges::reverse(system.radius);
  std::ranges::reverse(system.separation);
  for (size_t i = 0; i < system.separation.size(); i += 3) std::swap(system.separation[i], system.separation[i + 2]);
}

void scale_inputs(TestSystem& system, double factor) {
  for (double& value : system.density) value *= factor;
  for (Values& grid : system.potential) {
    for (double& value : grid) value *= factor;
  }
}

}  // namespace

TEST_SUITE_BEGIN("reproducible");

// A race may not happen, so another order of the tasks stands in for another timing.
TEST_CASE("only with it do the blocks not depend on the order of their addends") {
  const TestSystem system(crowded);
  TestSystem reversed(crowded);
  reverse_tasks(reversed);
  const auto blocks_of = [](const TestSystem& of) { return TestList(of).integrate(CLSTREAM_GRID_AB, 2).blocks; };
  CHECK(blocks_of(system) != blocks_of(reversed));
  const Reproducibly from_here_on;
  CHECK(blocks_of(system) == blocks_of(reversed));
}

TEST_CASE("grids, blocks, forces and the virial repeat") {
  const Reproducibly throughout;
  const TestSystem system(crowded);
  CHECK(count_distinct_results([&] { return all_results_of(system); }) == 1);
  check_against_reference(system);
}

TEST_CASE("sums keep their precision, however large or small the input is") {
  const Reproducibly throughout;
  for (const double factor : {1e-140, 1e-20, 1e-7, 1.0, 1e6, 1e140}) {
    CAPTURE(factor);
    TestSystem system({.shape = CellShape::skew, .max_l = 1, .distributed = true});
    scale_inputs(system, factor);
    check_against_reference(system);
  }
}

TEST_CASE("zeros stay zeros, and NaN and infinity are not lost") {
  const Reproducibly throughout;
  for (const double factor : {0.0, double{NAN}, double{INFINITY}}) {
    TestSystem system({.max_l = 1});
    const Values expected = reference(system, CLSTREAM_GRID_AB).integrals.blocks;
    scale_inputs(system, factor);
    const Values found = TestList(system).integrate(CLSTREAM_GRID_AB, 0).blocks;
    for (size_t i = 0; i < found.size(); ++i) {
      if (expected[i] != 0) CHECK((factor == 0 ? found[i] == 0 : !std::isfinite(found[i])));
    }
  }
}

TEST_SUITE_END();
