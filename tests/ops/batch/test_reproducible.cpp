// With CLSTREAM_REPRODUCIBLE, batches and norms are right, and give the same bits whatever the timing and the cache.
#include <climits>
#include <fstream>
#include <numeric>

#include "child.hpp"
#include "family_table.hpp"
#include "problem.hpp"
#include "repeats.hpp"

namespace {

// Thirds, since the random numbers themselves have so few bits that their sums could be exact.
Problem with_rounding(const Recipe& recipe) {
  Problem problem(recipe);
  for (Number& number : problem.a) number /= 3;
  return problem;
}

Bytes product_of(const Problem& problem) {
  const Operands operands(problem);
  queue_problem(nullptr, problem, operands);
  return operands.c.read();
}

// The first is large enough for a kernel of its own.
std::vector<Recipe> contended_batches() {
  return {{CLSTREAM_DOUBLE, {5}, {7}, {6}, 20'000, Order::shuffled, INT_MAX},
          {CLSTREAM_DOUBLE, {5}, {7}, {6}, 900, Order::one_c, INT_MAX},
          {CLSTREAM_DOUBLE, {3, 41}, {2, 13}, {5, 8}, 3000, Order::short_runs},
          {CLSTREAM_COMPLEX_FLOAT, {3, 9}, {4}, {5}, 3000, Order::shuffled}};
}

Environment in_family(const RunnableFamily& family, Environment more = {}) {
  more.insert(more.end(), {"CLSTREAM_KERNELS=" + family.name, "CLSTREAM_REPRODUCIBLE=1"});
  return more;
}

}  // namespace

CHILD_CASE("repeating batches") {
  for (const Recipe& recipe : contended_batches()) {
    const Problem problem = with_rounding(recipe);
    CHECK(count_distinct_results([&] { return product_of(problem); }) == 1);
    const Bytes c = product_of(problem);
    problem.check_result(c);
    std::ofstream(std::getenv("BITS"), std::ios::app) << std::string(c.begin(), c.end());
  }
}

CHILD_CASE("batches that do not repeat") {
  const Problem problem = with_rounding({CLSTREAM_DOUBLE, {5, 6}, {7}, {6}, 100'000, Order::one_c});
  CHECK(count_distinct_results([&] { return product_of(problem); }) > 1);
  // Fewer, since sorting the products of one C takes the square of their number.
  const Problem smaller = with_rounding({CLSTREAM_DOUBLE, {5, 6}, {7}, {6}, 10'000, Order::one_c});
  const Reproducibly from_here_on;
  CHECK(count_distinct_results([&] { return product_of(smaller); }) == 1);
}

CHILD_CASE("asking in vain for speed") {
  int is_on = 0;
  OK(clstream_reproducible_set(0));
  OK(clstream_reproducible_get(&is_on));
  CHECK(is_on == 1);
}

TEST_SUITE_BEGIN("reproducible");

TEST_CASE("a program can turn it on and off, but not overrule the user") {
  for (const int wanted : {1, 0}) {
    int is_on = -1;
    OK(clstream_reproducible_set(wanted));
    OK(clstream_reproducible_get(&is_on));
    CHECK(is_on == wanted);
  }
  run_passing_child("asking in vain for speed", {"CLSTREAM_REPRODUCIBLE= On"});
  check_failure(clstream_reproducible_get(nullptr), CLSTREAM_INVALID_ARGUMENT, {"null"});
}

TEST_CASE("batches repeat in every family, from a cold cache and a warm one") {
  for (const RunnableFamily& family : runnable_families()) {
    const TemporaryFolder folder;
    const auto bits_of_run = [&](const std::string& name) {
      const std::string path = folder.path();
      const std::string bits = path + name;
      run_passing_child("repeating batches", in_family(family, {"CLSTREAM_CACHE_DIR=" + path, "BITS=" + bits}));
      return read_file(bits);
    };
    const std::string cold = bits_of_run("/cold");
    CHECK((!cold.empty() && cold == bits_of_run("/warm")));
  }
}

TEST_CASE("without it, the families that add atomically do not repeat") {
  for (const RunnableFamily& family : runnable_families()) {
    if (family.adds_atomically) run_passing_child("batches that do not repeat", {"CLSTREAM_KERNELS=" + family.name});
  }
}

TEST_CASE("their kernels for it are right for every shape and order") {
  for (const RunnableFamily& family : runnable_families()) {
    if (family.adds_atomically)
      run_passing_child("kernels: *", in_family(family, {"CLSTREAM_SPECIALIZE=never", "ONLY_REAL_DOUBLE=1"}));
  }
}

TEST_CASE("norms repeat") {
  const Reproducibly throughout;
  std::vector<double> values(100'000);
  std::iota(values.begin(), values.end(), 1.0 / 3);
  const OnDevice data(values);
  const OnDevice offsets(std::vector{0, 5, 77});
  const OnDevice sizes(std::vector{100'000, 529, 3001});
  const auto norms = [&] {
    const OnDevice found(std::vector(3, 0.0F));
    OK(clstream_blocks_squared_norms(nullptr, CLSTREAM_DOUBLE, data.get(), offsets.get(), sizes.get(), 3, found.get()));
    return bits_of(found.read());
  };
  CHECK(count_distinct_results(norms) == 1);
}

TEST_SUITE_END();
