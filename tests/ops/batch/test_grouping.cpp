// Scattered batches are sorted by C on the device, in the families that gain from it, and only they.
#include "child.hpp"
#include "family_table.hpp"
#include "problem.hpp"

namespace {

// Otherwise the first batches go unsorted, while the sorting kernels are built in the background.
constexpr const char* waiting_for_builds = "CLSTREAM_SPECIALIZE=never";

Problem long_batch(Order order) { return Problem({CLSTREAM_DOUBLE, {32}, {16}, {1}, 12'001, order}); }

// With alpha = 0 it may be repeated, and C stays.
void queue_from_device(const Problem& problem, const Operands& operands, double alpha) {
  const OnDevice entries(problem.offsets(0));
  OK(clstream_batch_multiply(nullptr, CLSTREAM_DOUBLE, 0, 32, 16, 1, {alpha, 0}, operands.a.get(), operands.b.get(),
                             operands.c.get(), entries.get(), problem.recipe.count));
  OK(clstream_stream_sync(nullptr));
}

void solve_from_device(Order order, int times) {
  const Problem problem = long_batch(order);
  const Operands operands(problem);
  for (int i = 1; i <= times; ++i) queue_from_device(problem, operands, i == times ? 1 : 0);
  problem.check_result(operands.c.read());
}

int sorts_in(const std::string& test_case, const std::string& family = "portable") {
  const std::string output =
      run_passing_child(test_case, {"CLSTREAM_KERNELS=" + family, "CLSTREAM_VERBOSE=3", waiting_for_builds});
  return occurrences(output, "launch place_records") - occurrences(output, "place_records on stream \"self-test\"");
}

}  // namespace

CHILD_CASE("scattered lists on the host") {
  solve_and_check(Problem({CLSTREAM_DOUBLE, {23, 5}, {13, 24}, {1, 2}, 60'001, Order::shuffled}));
  solve_and_check(long_batch(Order::shuffled));
}

// Beside 2^53, a 1 is lost unless it is added together with another. Here no two neighbours share a C.
CHILD_CASE("ones that count only in company") {
  constexpr size_t block = 32 * 16;
  const OnDevice ones(std::vector(32, 1.0));
  const OnDevice c(std::vector(2 * block, 0x1p53));
  std::vector<clstream_offsets> entries(24'000);
  for (size_t i = 1; i < entries.size(); i += 2) entries[i].c = block;
  OK(clstream_batch_multiply(nullptr, CLSTREAM_DOUBLE, 0, 32, 16, 1, {1, 0}, ones.get(), ones.get(), c.get(),
                             entries.data(), static_cast<int>(entries.size())));
  CHECK(c.read()[0] > 0x1p53);
}

CHILD_CASE("lists that are sorted or short") {
  solve_and_check(long_batch(Order::sorted));
  solve_and_check(Problem({CLSTREAM_DOUBLE, {32}, {16}, {1}, 8001, Order::shuffled}));
  solve_from_device(Order::sorted, 3);
}

CHILD_CASE("scattered lists on the device") { solve_from_device(Order::shuffled, 3); }

CHILD_CASE("lists on the device that become sorted") {
  solve_from_device(Order::shuffled, 2);
  solve_from_device(Order::sorted, 40);
}

TEST_SUITE_BEGIN("grouping");

TEST_CASE("long scattered lists are sorted, without losing a product") {
  for (const RunnableFamily& family : runnable_families())
    CHECK(sorts_in("scattered lists on the host", family.name) == (family.adds_atomically ? 2 : 0));
}

TEST_CASE("the kernel gets the sorted list") { CHECK(sorts_in("ones that count only in company") == 1); }

TEST_CASE("other lists are left as they are") { CHECK(sorts_in("lists that are sorted or short") == 0); }

TEST_CASE("a sample of a list on the device speaks for the later ones, until the next sample") {
  CHECK(sorts_in("scattered lists on the device") == 2);
  CHECK(sorts_in("lists on the device that become sorted") == 33);
}

TEST_CASE("where the sorting kernels do not build, batches are served unsorted") {
  const std::string output = run_passing_child(
      "scattered lists on the host",
      posing_as("gpu", {"TEST_DRIVER_REFUSES_BUILDS=-DBINS=", "CLSTREAM_CACHE_DIR=off", waiting_for_builds}));
  CHECK(occurrences(output, "test driver refuses") == 2);
  CHECK(occurrences(output, "scattered batches will be slower") == 1);
}

TEST_SUITE_END();
