// Results against the reference. The suite runs once for each family.
#include <thread>

#include "reference.hpp"
#include "support.hpp"

TEST_SUITE_BEGIN("results");

namespace {

constexpr std::array all_shapes{CellShape::orthorhombic, CellShape::right_angled, CellShape::skew,
                                CellShape::face_centred};

}  // namespace

TEST_CASE("random cells, bases and masks") {
  for (unsigned seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    check_against_reference(TestSystem({.seed = seed,
                                        .shape = all_shapes[seed % 4],
                                        .distributed = seed / 4 % 2 == 1,
                                        .base = static_cast<int>(seed / 8 % 2)}));
  }
}

TEST_CASE("every func") {
  for (const int func : all_funcs()) {
    const auto seed = static_cast<unsigned>(func);
    check_against_reference(TestSystem({.seed = seed, .shape = all_shapes[func % 4], .tasks = 16}), func, 0);
  }
}

TEST_CASE("tau with forces and the virial") {
  for (const CellShape shape : all_shapes)
    check_against_reference(TestSystem({.shape = shape, .tasks = 20, .distributed = true}), CLSTREAM_GRID_DADB);
}

TEST_CASE("every angular momentum") {
  for (int l = 0; l <= 8; ++l) {
    CAPTURE(l);
    for (const CellShape shape : {CellShape::orthorhombic, CellShape::skew}) {
      const TestSystem system(
          {.seed = 50U + l, .shape = shape, .min_l = l / 2, .max_l = l, .tasks = 10, .most_steps = 4});
      check_against_reference(system);
      check_against_reference(system, CLSTREAM_GRID_DADB);
    }
  }
  check_against_reference(TestSystem({.min_l = 8, .max_l = 8, .tasks = 4}), CLSTREAM_GRID_DIDK, 0);
}

TEST_CASE("spheres that are wider than the cell, and than the kernels' tables") {
  for (const CellShape shape : all_shapes) {
    for (const int points : {7, 90}) {
      check_against_reference(TestSystem({.shape = shape,
                                          .max_l = 1,
                                          .tasks = 2,
                                          .most_steps = 35,
                                          .most_points = points,
                                          .distributed = shape == CellShape::skew}),
                              CLSTREAM_GRID_AB, 0);
    }
  }
}

TEST_CASE("Gaussians that are far narrower than their spheres") {
  for (const double decay : {30, 100, 300, 3000}) {
    CAPTURE(decay);
    for (const CellShape shape : all_shapes)
      check_against_reference(TestSystem({.shape = shape, .tasks = 12, .most_steps = 12, .decay = decay}), 100, 0);
  }
}

TEST_CASE("thousands of tasks on the same points") {
  check_against_reference(TestSystem({.max_l = 1, .tasks = 20000, .most_steps = 2, .most_points = 6}));
}

TEST_CASE("a NaN in the potential reaches only the tasks that have its point") {
  for (const CellShape shape : all_shapes) {
    TestSystem system({.shape = shape, .tasks = 3, .most_steps = 4, .most_points = 20, .distributed = true});
    std::ranges::fill(system.positions, 0.123);  // off the points, so that no function vanishes on one
    const Expected expected = reference(system, CLSTREAM_GRID_AB);
    for (size_t level = 0; level < system.levels.size(); ++level) {
      for (size_t i = 0; i < system.points_at(level); ++i) {
        if (expected.grids[level][i] == 0) system.potential[level][i] = NAN;
      }
    }
    CHECK(error_of(TestList(system).integrate(CLSTREAM_GRID_AB, 0).blocks, expected.integrals.blocks) < tolerance);
  }
}

TEST_CASE("several lists serve several threads at once") {
  const TestSystem one({.seed = 7});
  const TestSystem other({.seed = 8, .shape = CellShape::skew, .most_points = 30});
  const std::array expected{reference(one, CLSTREAM_GRID_AB), reference(other, CLSTREAM_GRID_AB)};
  const std::array lists{TestList(one), TestList(other)};
  std::vector<std::jthread> threads(6);
  for (size_t t = 0; t < threads.size(); ++t) {
    threads[t] = std::jthread([&, t] {
      for (size_t i = t; i < t + 6; ++i) {
        check_grids(lists[i % 2].collocate(CLSTREAM_GRID_AB), expected[i % 2].grids);
        CHECK(error_of(lists[i % 2].integrate(CLSTREAM_GRID_AB, 0).blocks, expected[i % 2].integrals.blocks) <
              tolerance);
      }
    });
  }
}

TEST_SUITE_END();
