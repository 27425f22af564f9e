// Every kernel family that the device can run, for fixed and for any shapes, against the host.
#include <algorithm>
#include <climits>
#include <span>

#include "child.hpp"
#include "family_table.hpp"
#include "problem.hpp"

namespace {

constexpr std::array all_orders{Order::sorted, Order::shuffled, Order::short_runs, Order::one_c};

Number awkward_alpha(clstream_type type) { return is_complex(type) ? Number(0.5, -1.25) : Number(-0.75); }

// One kernel, in every order of C and with counts that leave teams partly empty.
void check_shape(clstream_type type, int m, int n, int k, bool transposed) {
  const int many = std::clamp(3'000'000 / (m * n * k), 7, 3001);
  unsigned seed = m * 10007 + n * 101 + k;
  for (const Order order : all_orders) {
    for (const int count : {1, many}) {
      const Number alpha = count == 1 ? Number(1) : awkward_alpha(type);
      solve_and_check(Problem({type, {m}, {n}, {k}, count, order, transposed ? INT_MAX : 0, alpha, seed++}));
    }
  }
}

std::vector<int> sizes_up_to(int largest, std::mt19937& random) {
  std::vector<int> sizes(9);
  for (int& size : sizes) size = 1 + static_cast<int>(random() % largest);
  return sizes;
}

void run_in_family(const RunnableFamily& family, const std::string& specialize, Environment environment = {}) {
  // Asking PoCL for a binary to cache makes it compile everything twice.
  environment.insert(environment.end(), {"CLSTREAM_CACHE_DIR=off", "CLSTREAM_KERNELS=" + family.name,
                                         "CLSTREAM_SPECIALIZE=" + specialize, "CLSTREAM_VERBOSE=2"});
  const std::string output = run_passing_child("kernels: *", environment);
  check_mentions(output,
                 {"built " + family.file, " " + family.name + (specialize == "always" ? " fixed" : " any-shape")});
  CHECK((occurrences(output, " -DM=") > 0) == (specialize == "always"));
  if (specialize == "always" && !family.specialist.empty()) check_mentions(output, {family.specialist + " fixed"});
  if (family.name == "mma-sm80") CHECK(occurrences(output, "-DPAIRED_TILES=1") == 0);
}

// A device that runs nothing else has the portable family as its own.
void run_in_own_families(const std::string& specialize) {
  const std::vector<RunnableFamily> families = runnable_families();
  for (size_t i = families.size() > 1 ? 1 : 0; i < families.size(); ++i) run_in_family(families[i], specialize);
}

// It leaves the other types to the portable family, which has tests of its own.
void run_in_mfma(const std::string& specialize) {
  run_in_family({"mfma", "mfma.cl", true}, specialize, {"ONLY_REAL_DOUBLE=1"});
}

std::vector<clstream_type> wanted_of(std::span<const clstream_type> types) {
  if (std::getenv("ONLY_REAL_DOUBLE") != nullptr) return {CLSTREAM_DOUBLE};
  return {types.begin(), types.end()};
}

}  // namespace

CHILD_CASE("kernels: tiny and odd and large shapes") {
  check_shape(CLSTREAM_DOUBLE, 1, 1, 1, false);
  check_shape(CLSTREAM_DOUBLE, 5, 13, 13, true);
  check_shape(CLSTREAM_DOUBLE, 23, 23, 23, true);
  check_shape(CLSTREAM_DOUBLE, 32, 16, 8, false);
  check_shape(CLSTREAM_DOUBLE, 101, 67, 90, false);
  check_shape(CLSTREAM_DOUBLE, 2, 300, 3, true);
  check_shape(CLSTREAM_DOUBLE, 47, 9, 5, true);
  check_shape(CLSTREAM_DOUBLE, 64, 25, 7, true);
  check_shape(CLSTREAM_DOUBLE, 41, 45, 19, true);
  // For the portable kernel: a tile whose lines come in pairs, and a group with an odd number of columns.
  check_shape(CLSTREAM_DOUBLE, 30, 31, 17, true);
  check_shape(CLSTREAM_DOUBLE, 30, 3, 5, false);
}

CHILD_CASE("kernels: random shapes of every type") {
  std::mt19937 random(2026);
  const auto size = [&] { return 1 + static_cast<int>(random() % 41); };
  for (const clstream_type type : wanted_of(all_types)) {
    for (const bool transposed : {false, true}) {
      const std::array shape{size(), size(), size()};
      check_shape(type, shape[0], shape[1], shape[2], transposed);
    }
  }
}

CHILD_CASE("kernels: mixed shapes of every type") {
  std::mt19937 random(7);
  for (const clstream_type type : wanted_of(all_types)) {
    for (const int largest : {3, 16, 33, 75}) {
      for (const Order order : all_orders) {
        Recipe recipe{type, sizes_up_to(largest, random), sizes_up_to(largest, random), sizes_up_to(largest, random)};
        recipe.count = 6000 / largest;
        recipe.order = order;
        recipe.transposed_up_to = random() % 2 == 0 ? 0 : INT_MAX;
        recipe.alpha = awkward_alpha(type);
        recipe.seed = random();
        solve_and_check(Problem(recipe));
      }
    }
  }
}

CHILD_CASE("kernels: mixed shapes on both sides of what a compact record holds") {
  for (const int side : {1023, 1024}) {
    solve_and_check(Problem({CLSTREAM_DOUBLE, {side, 2}, {3}, {2}, 41}));
    solve_and_check(Problem({CLSTREAM_DOUBLE, {3}, {side, 2}, {2}, 41}));
    solve_and_check(Problem({CLSTREAM_DOUBLE, {3}, {2}, {side, 2}, 41}));
  }
}

CHILD_CASE("kernels: NaN and infinity reach only the elements that a loop would put them in") {
  for (const clstream_type type : wanted_of(std::array{CLSTREAM_DOUBLE, CLSTREAM_COMPLEX_FLOAT})) {
    for (const std::vector<int>& m : {std::vector{5}, std::vector{5, 18}}) {
      Problem problem({type, m, {13}, {13}, 60, Order::short_runs, INT_MAX});
      const clstream_task& first = problem.tasks.front();
      const clstream_task& last = problem.tasks.back();
      problem.a[first.a + first.m * first.k - 1] = INFINITY;
      problem.b[last.b + last.n * last.k - 1] = NAN;
      problem.b[problem.tasks[30].b] = -INFINITY;
      solve_and_check(problem);
    }
  }
}

TEST_SUITE("own_fixed") {
  TEST_CASE("the device's own fixed-shape kernels are right") { run_in_own_families("always"); }
}
TEST_SUITE("own_any") {
  TEST_CASE("the device's own any-shape kernels are right") { run_in_own_families("never"); }
}
TEST_SUITE("portable_fixed") {
  TEST_CASE("the portable fixed-shape kernels are right") { run_in_family(runnable_families().front(), "always"); }
}
TEST_SUITE("mfma_fixed") {
  TEST_CASE("AMD's fixed-shape kernels are right, by their stand-in if need be") { run_in_mfma("always"); }
}
TEST_SUITE("mfma_any") {
  TEST_CASE("AMD's any-shape kernels are right, by their stand-in if need be") { run_in_mfma("never"); }
}
TEST_SUITE("portable_any") {
  TEST_CASE("the portable any-shape kernels are right") { run_in_family(runnable_families().front(), "never"); }
}
