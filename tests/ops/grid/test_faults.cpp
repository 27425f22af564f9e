// GRID on drivers that fail, miscompile, lack memory, or run commands as late as they may.
#include <cstring>

#include "child.hpp"
#include "reference.hpp"
#include "support.hpp"
#include "sweep.hpp"

namespace {

const SystemRecipe small_recipe{.max_l = 0, .tasks = 6, .most_steps = 2};

// A failed call may be repeated, and must then be right, unless the device is lost.
Verdict collocate_and_integrate(const TestSystem& system, const Expected& expected) {
  const auto twice = [](const auto& call) {
    const clstream_status first = call();
    return (first == CLSTREAM_OK ? first : call()) == CLSTREAM_OK;
  };
  const clstream_grid_system atoms = system.system();
  const clstream_grid_tasks tasks = system.tasks();
  const Values& density = system.density;
  std::vector<Values> grids = poisoned_grids(system);
  Integrated found{Values(density.size()), Values(system.positions.size()), {}};
  clstream_grid_list* list = nullptr;
  const auto create = [&] { return clstream_grid_list_create(nullptr, system.flags, &atoms, &tasks, &list); };
  const auto collocate = [&] {
    return clstream_grid_collocate(list, CLSTREAM_GRID_AB, density.data(), density.size(), pointers_to(grids).data());
  };
  const auto integrate = [&] {
    return clstream_grid_integrate(list, CLSTREAM_GRID_AB, pointers_to(system.potential).data(), density.data(),
                                   density.size(), found.blocks.data(), found.forces.data(), nullptr);
  };
  const bool is_done = twice(create) && twice(collocate) && twice(integrate);
  const bool names_cause = std::strstr(clstream_last_error(), "OpenCL") != nullptr;
  if (!is_done && !names_cause) std::puts(clstream_last_error());
  clstream_grid_list_destroy(list);
  if (!is_done) return names_cause ? Verdict::clear_error : Verdict::unclear_error;
  const double error = error_of(grids[0], expected.grids[0]) + error_of(grids[1], expected.grids[1]) +
                       error_of(found.blocks, expected.integrals.blocks) +
                       error_of(found.forces, expected.integrals.forces);
  return error < tolerance ? Verdict::right : Verdict::wrong_result;
}

void check_collocation_fails(const TestSystem& system, clstream_status status,
                             std::initializer_list<std::string> parts) {
  std::vector<Values> grids = system.potential;
  check_failure(clstream_grid_collocate(TestList(system).get(), CLSTREAM_GRID_AB, system.density.data(),
                                        system.density.size(), pointers_to(grids).data()),
                status, parts);
  CHECK(grids == system.potential);
}

}  // namespace

CHILD_CASE("a small system") { check_against_reference(TestSystem(small_recipe)); }

CHILD_CASE("no kernels are right") {
  check_collocation_fails(TestSystem(small_recipe), CLSTREAM_BUILD_FAILED, {"self-test", "Broken GRID GPU"});
}

CHILD_CASE("failing at each occasion") {
  const TestSystem system(small_recipe);
  const Expected expected = reference(system, CLSTREAM_GRID_AB, true);
  const auto job = [&] { return collocate_and_integrate(system, expected); };
  const SweepTally calls = sweep(layer::Fault::call, job);
  CHECK(calls.right > 100);
  CHECK(calls.clear_errors > 50);
  CHECK(sweep(layer::Fault::command, job).clear_errors > 20);
  const SweepTally buffers = sweep(layer::Fault::backing, job);
  CHECK(buffers.right > 10);
  CHECK(buffers.clear_errors == 0);
}

TEST_SUITE_BEGIN("drivers");

TEST_CASE("the general kernels stand in for miscompiled ones, and if they are wrong too, the call fails") {
  const std::string output = run_passing_child("a small system", posing_as("flawed_grid_gpu"));
  CHECK(occurrences(output, "trying GRID's general kernels") == 2);  // for degrees 1 and 2
  run_passing_child("no kernels are right", posing_as("broken_grid_gpu"));
}

TEST_IN_CHILD("too little memory is an error that changes nothing, and long lists go in parts",
              posing_as("small_gpu")) {
  TestSystem large(small_recipe);
  std::ranges::fill(large.levels[0].period, 100);
  std::ranges::fill(large.levels[0].size, 100);
  large.potential[0].resize(large.points_at(0));
  check_collocation_fails(large, CLSTREAM_OUT_OF_MEMORY, {"Small GPU"});
  // Its polynomials do not fit in the work space all at once.
  check_against_reference(TestSystem({.max_l = 0, .tasks = 15000, .most_steps = 1.5}));
}

TEST_CASE("a call waits for all that it needs") {
  run_passing_child("a small system", posing_as("gpu", {"TEST_DRIVER_HOLDS=1"}));
}

TEST_SUITE_END();

TEST_CASE("no failure of the driver gives a wrong result or leaks" * doctest::test_suite("sweep")) {
  run_passing_child("failing at each occasion", posing_as("cpu"));
}
