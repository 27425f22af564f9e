// With CLSTREAM_REPRODUCIBLE, batches and norms are right, and give the same bits whatever the timing and the cache.
#include <algorithm>
#include <climits>
#include <fstream>
#include <numeric>

#include "child.hpp"
#include "family_table.hpp"
#include "problem.hpp"
#include "repeats.hpp"

namespace {

// The first is large enough for a kernel of its own.
std::vector<Recipe> contended_batches() {
  return {{CLSTREAM_DOUBLE, {5}, {7}, {6}, 20'000, Order::shuffled, INT_MAX},
          {CLSTREAM_DOUBLE, {5}, {7}, {6}, 900, Order::one_c, INT_MAX},
          {CLSTREAM_DOUBLE, {3, 41}, {2, 13}, {5, 8}, 3000, Order::short_runs},
          {CLSTREAM_COMPLEX_FLOAT, {3, 9}, {4}, {5}, 3000, Order::shuffled}};
}

Environment in_family(const RunnableFamily& family, const Environment& more) {
  return joined(more, {"CLSTREAM_KERNELS=" + family.name, "CLSTREAM_REPRODUCIBLE=1"});
}

}  // namespace

CHILD_CASE("repeating batches") {
  for (const Recipe& recipe : contended_batches()) {
    const Problem problem = Problem(recipe).with_rounding();
    CHECK(count_distinct_results([&] { return product_of(problem); }) == 1);
    const Bytes c = product_of(problem);
    problem.check_result(c);
    std::ofstream(std::getenv("BITS"), std::ios::app) << std::string(c.begin(), c.end());
  }
}

// A race may not happen, so another order of the list stands in for another timing. Each C keeps that of its products.
CHILD_CASE("one batch in two orders") {
  const Problem scattered = Problem({CLSTREAM_DOUBLE, {5, 6}, {7}, {6}, 3000, Order::shuffled}).with_rounding();
  Problem sorted = scattered;
  std::ranges::stable_sort(sorted.tasks, {}, &clstream_task::c);
  CHECK(product_of(scattered) != product_of(sorted));
  const Reproducibly from_here_on;
  CHECK(product_of(scattered) == product_of(sorted));
  const Problem crowded = Problem({CLSTREAM_DOUBLE, {5, 6}, {7}, {6}, 10'000, Order::one_c}).with_rounding();
  CHECK(count_distinct_results([&] { return product_of(crowded); }) == 1);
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
  check_refusal(clstream_reproducible_get(nullptr), {"null"});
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

TEST_CASE("only with it do the families that add atomically give the same bits for another order") {
  for (const RunnableFamily& family : runnable_families()) {
    if (family.adds_atomically) run_passing_child("one batch in two orders", {"CLSTREAM_KERNELS=" + family.name});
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
