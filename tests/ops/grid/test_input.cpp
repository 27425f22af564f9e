// Bad and empty input, CP2K's entries, and lists that are rebuilt.
#include <climits>
#include <functional>

#include "child.hpp"
#include "cp2k_calls.hpp"
#include "reference.hpp"
#include "support.hpp"

namespace {

void check_list_refused(const std::function<void(TestSystem&)>& spoil, std::initializer_list<std::string> parts) {
  TestSystem system({.base = 1});
  spoil(system);
  const clstream_grid_system atoms = system.system();
  const clstream_grid_tasks tasks = system.tasks();
  clstream_grid_list* list = nullptr;
  check_failure(clstream_grid_list_create(nullptr, system.flags, &atoms, &tasks, &list), CLSTREAM_INVALID_ARGUMENT,
                parts);
  CHECK(list == nullptr);
}

void check_all_zero(const TestSystem& system) {
  const TestList list(system);
  for (const Values& grid : list.collocate(CLSTREAM_GRID_AB)) CHECK(grid == Values(grid.size(), 0));
  const Integrated found = list.integrate(CLSTREAM_GRID_AB, 2);
  for (const Values& values : {found.blocks, found.forces, found.virial}) CHECK(values == Values(values.size(), 0));
}

}  // namespace

CHILD_CASE("a list without tasks") { check_all_zero(TestSystem({.tasks = 0})); }

CHILD_CASE("CP2K passes a bad radius") {
  TestSystem system({.base = 1});
  system.radius[4] = -2;
  void* list = nullptr;
  create_like_cp2k(grid_gpu_create_task_list, system, &list);
}

TEST_SUITE_BEGIN("input");

TEST_CASE("a bad task is named, with its value") {
  check_list_refused([](TestSystem& s) { s.level[6] = 3; }, {"clstream_grid_list_create", "task 7", "level is 3"});
  check_list_refused([](TestSystem& s) { s.atom_a[0] = 0; }, {"task 1", "atom is 0", "counted from 1"});
  check_list_refused([](TestSystem& s) { s.atom_b[39] = INT_MIN; }, {"task 40", "atom is -2147483648"});
  check_list_refused([](TestSystem& s) { s.set_b[2] = 9; }, {"task 3", "set is 9"});
  check_list_refused([](TestSystem& s) { s.primitive_a[2] = 17; }, {"task 3", "primitive is 17"});
  check_list_refused([](TestSystem& s) { s.block[2] = 1000; }, {"task 3", "block is 1000"});
  check_list_refused([](TestSystem& s) { s.mask[2] = 64; }, {"task 3", "mask is 64"});
  check_list_refused([](TestSystem& s) { s.radius[2] = NAN; }, {"task 3", "radius is nan"});
  check_list_refused([](TestSystem& s) { s.radius[2] = -0.5; }, {"task 3", "radius is -0.5"});
  check_list_refused([](TestSystem& s) { s.radius[2] = INFINITY; }, {"task 3", "radius is inf", "4096 steps"});
  check_list_refused([](TestSystem& s) { s.separation[7] = NAN; }, {"task 3", "separation", "nan"});
}

TEST_CASE("a bad system is refused") {
  check_list_refused([](TestSystem& s) { std::ranges::fill(s.kinds, 3); }, {"task 1", "kind is 3"});
  check_list_refused([](TestSystem& s) { std::ranges::fill(s.positions, INFINITY); }, {"task 1", "position", "inf"});
  check_list_refused([](TestSystem& s) { std::ranges::fill(s.block_offsets, -4); }, {"task 1", "offset -4"});
  check_list_refused([](TestSystem& s) { s.basis_arrays[1].max_l[0] = 9; }, {"to 9", "from 0 to 8"});
  check_list_refused([](TestSystem& s) { s.basis_arrays[0].exponents[0] = NAN; }, {"exponent nan"});
  check_list_refused([](TestSystem& s) { s.bases[1] = nullptr; }, {"kind 2 has no basis"});
  check_list_refused([](TestSystem& s) { s.levels[1].step[2][2] = 0; }, {"level 2", "singular"});
  check_list_refused([](TestSystem& s) { s.levels[0].period[1] = 0; }, {"level 1", "period", "is 0"});
  check_list_refused([](TestSystem& s) { std::ranges::fill(s.levels[0].size, 2000); }, {"level 1", "2^31"});
  check_list_refused([](TestSystem& s) { s.flags = 8; }, {"flags 8"});
}

TEST_CASE("values that doubles cannot serve are refused") {
  for (const double exponent : {1e10, 1e160, 1.7e308}) {
    const auto narrow = [&](TestSystem& s) {
      for (TestBasis& basis : s.basis_arrays) std::ranges::fill(basis.exponents, exponent);
    };
    check_list_refused(narrow, {"task 1", "exponents", "too narrow"});
  }
  for (const double length : {1e-200, 1e-13, 1e13, 1e200}) {
    const auto stretch = [&](TestSystem& s) {
      s.levels[1].step[2][2] = length;
      s.levels[1].inverse_step[2][2] = 1 / length;
    };
    check_list_refused(stretch, {"level 2", "step along axis 2", "length"});
  }
  check_list_refused([](TestSystem& s) { std::ranges::fill(s.positions, 1e9); }, {"task 1", "position", "1e+09 steps"});
}

TEST_CASE("a bad call is refused, and writes nothing") {
  const TestSystem system({});
  const TestList list(system);
  std::vector<Values> grids = system.potential;
  Values blocks = system.density;
  Values forces = system.positions;
  const size_t size = blocks.size();
  const auto collocate = [&](int func, const double* density, size_t elements) {
    return clstream_grid_collocate(list.get(), func, density, elements, pointers_to(grids).data());
  };
  const auto integrate = [&](int func, const double* density) {
    return clstream_grid_integrate(list.get(), func, pointers_to(system.potential).data(), density, size, blocks.data(),
                                   forces.data(), nullptr);
  };
  const auto invalid = CLSTREAM_INVALID_ARGUMENT;
  for (const int func : {0, 101, 304, 414, 441, 907, -100})
    check_failure(collocate(func, blocks.data(), size), invalid, {"func is " + std::to_string(func)});
  check_failure(collocate(CLSTREAM_GRID_AB, blocks.data(), 3), invalid, {"clstream_grid_collocate", "3 elements"});
  check_failure(collocate(CLSTREAM_GRID_AB, nullptr, size), invalid, {"density is null"});
  check_failure(collocate(CLSTREAM_GRID_AB, OnDevice(blocks).get(), size), invalid, {"device pointer"});
  check_failure(integrate(CLSTREAM_GRID_AB, nullptr), invalid, {"clstream_grid_integrate", "density is null"});
  check_failure(integrate(CLSTREAM_GRID_DI, system.density.data()), invalid, {"no forces", "601"});
  check_failure(clstream_grid_collocate(nullptr, CLSTREAM_GRID_AB, nullptr, 0, nullptr), invalid, {"list is null"});
  CHECK(grids == system.potential);
  CHECK(blocks == system.density);
  CHECK(forces == system.positions);
}

TEST_CASE("a list without tasks needs no device, and one without points gives zeros too") {
  run_passing_child("a list without tasks", {"CLSTREAM_DEVICE=abacus"});
  TestSystem system({});
  std::ranges::fill(system.radius, 0);
  check_all_zero(system);
}

TEST_CASE("CP2K's entries replace a list, and fill the whole of each buffer") {
  void* list = nullptr;
  for (const int tasks : {30, 0, 20}) {
    const TestSystem system({.seed = 3U + tasks, .tasks = tasks, .distributed = true, .base = 1});
    create_like_cp2k(grid_gpu_create_task_list, system, &list);
    const Expected expected = reference(system, CLSTREAM_GRID_DADB, true);
    const Cp2kBuffers density({system.density});
    const Cp2kBuffers grids(poisoned_grids(system));
    grid_gpu_collocate_task_list(list, CLSTREAM_GRID_DADB, 2, density.pointers[0], grids.pointers.data());
    check_grids(grids.values, Cp2kBuffers::padded(expected.grids));

    const Cp2kBuffers blocks({system.density});
    Integrated found{{}, Values(system.positions.size(), NAN), Values(9, NAN)};
    grid_gpu_integrate_task_list(list, true, 2, density.pointers[0], Cp2kBuffers(system.potential).pointers.data(),
                                 blocks.pointers[0], found.forces.data(), found.virial.data());
    check_grids(blocks.values, Cp2kBuffers::padded({expected.integrals.blocks}));
    check_grids({found.forces, found.virial}, {expected.integrals.forces, expected.integrals.virial});
  }
  grid_gpu_free_task_list(list);
}

TEST_CASE("CP2K's entries stop the program with the cause") {
  const Outcome outcome = run_child("CP2K passes a bad radius");
  CHECK(outcome.exit_code != 0);
  check_mentions(outcome.output, {"grid_gpu_create_task_list", "task 5", "radius is -2"});
}

TEST_CASE("device memory stays level over 1,000 rebuilt lists") {
  size_t least_early = SIZE_MAX;
  size_t least_late = SIZE_MAX;
  for (unsigned step = 0; step < 1000; ++step) {
    const TestSystem system({.seed = step, .max_l = 1, .tasks = 30 + static_cast<int>(step % 37), .most_steps = 2});
    const TestList list(system);
    CHECK(list.collocate(CLSTREAM_GRID_AB).size() == 2);
    size_t& least = step < 300 ? least_early : least_late;
    least = std::min(least, free_on_device());
  }
  // A list takes more than 5 KB, so 700 lost ones would show.
  CHECK(least_late + (256 << 10) >= least_early);
}

TEST_SUITE_END();
