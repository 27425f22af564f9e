// With reproducibility on, GRID is right and gives the same bits whatever the timing. It runs once for each family.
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

void scale_inputs(TestSystem& system, double factor) {
  for (double& value : system.density) value *= factor;
  for (Values& grid : system.potential) {
    for (double& value : grid) value *= factor;
  }
}

}  // namespace

TEST_SUITE_BEGIN("reproducible");

TEST_CASE("grids, blocks, forces and the virial repeat, which otherwise they do not") {
  const TestSystem system(crowded);
  CHECK(count_distinct_results([&] { return all_results_of(system); }) > 1);
  const Reproducibly from_here_on;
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
