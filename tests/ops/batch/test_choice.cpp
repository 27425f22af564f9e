// The chain from a shape's own kernel to the any-shape one to the portable one. A failure counts the second time, so
// the driver should see each twice, however many batches follow.
#include "child.hpp"
#include "problem.hpp"

namespace {

constexpr int batch_count = 20;

Problem checked_batch(unsigned seed) { return Problem({.m = {3}, .n = {2}, .k = {5}, .count = 10'000, .seed = seed}); }

// A CPU wants ten million small products before it spends a core on the compiler.
void earn_kernel() {
  const Problem problem = checked_batch(0);
  const Operands operands(problem);
  for (int i = 0; i < 1000; ++i) queue_problem(nullptr, problem, operands);
  OK(clstream_compiler_sync());
}

std::string on_failing_cpu(const std::string& test_case, const Environment& more) {
  return run_passing_child(test_case, posing_as("cpu", joined({"CLSTREAM_CACHE_DIR=off", "CLSTREAM_VERBOSE=1"}, more)));
}

void check_served(const std::string& output, const std::string& kernel, int refusals, const std::string& message) {
  CHECK(occurrences(output, "test driver refuses") == refusals);
  CHECK(occurrences(output, message) == 1);
  check_mentions(output, {kernel});
}

}  // namespace

CHILD_CASE("batches that earn a kernel") {
  earn_kernel();
  for (int i = 0; i < batch_count; ++i) solve_and_check(checked_batch(i));
}

CHILD_CASE("a few batches") {
  for (int i = 0; i < batch_count; ++i) solve_and_check(checked_batch(i));
}

CHILD_CASE("batches that nothing serves") {
  const Problem problem = checked_batch(0);
  const Operands operands(problem);
  for (int i = 0; i < batch_count; ++i)
    check_failure(queue_mixed(nullptr, problem, operands), CLSTREAM_BUILD_FAILED, {"OpenCL error"});
  CHECK(operands.c.read() == encode(problem.c, CLSTREAM_DOUBLE));
}

TEST_SUITE_BEGIN("batch_choice");

TEST_CASE("the any-shape kernel serves if a shape's own does not build, or is not launched") {
  for (const std::string step : {"BUILDS", "LAUNCHES"}) {
    check_served(on_failing_cpu("batches that earn a kernel", {"TEST_DRIVER_REFUSES_" + step + "=-DM="}),
                 "cpu any-shape", 2, "any-shape kernel serves 3x2x5");
  }
}

TEST_CASE("so it does if the launch is refused only after the self-test has passed") {
  const TemporaryFolder cache;
  const std::string warm = "CLSTREAM_CACHE_DIR=" + cache.path().string();
  check_mentions(on_failing_cpu("batches that earn a kernel", {warm}), {"cpu fixed"});
  check_served(on_failing_cpu("batches that earn a kernel", {warm, "TEST_DRIVER_REFUSES_LAUNCHES=-DM="}),
               "cpu any-shape", 2, "any-shape kernel serves 3x2x5");
}

// Reproducible batches ask for their own kernel at once. Earning it on the portable one would take minutes.
TEST_CASE("the portable kernel serves if none of the device's own family does") {
  check_served(on_failing_cpu("a few batches", {"TEST_DRIVER_REFUSES_BUILDS=-DEDGE=", "CLSTREAM_REPRODUCIBLE=1"}),
               "portable any-shape", 4, "using the portable kernels");
}

TEST_CASE("at the chain's end each batch is refused, and nothing stands in for what a setting forces") {
  const auto refusals = [](const Environment& environment) {
    return occurrences(on_failing_cpu("batches that nothing serves", environment), "test driver refuses");
  };
  CHECK(refusals({"TEST_DRIVER_REFUSES_BUILDS=-DTILE_M="}) == 4);
  CHECK(refusals({"TEST_DRIVER_REFUSES_BUILDS=-DEDGE=", "CLSTREAM_KERNELS=cpu"}) == 2);
  CHECK(refusals({"TEST_DRIVER_REFUSES_BUILDS=-DM=", "CLSTREAM_SPECIALIZE=always"}) == 2);
}

TEST_SUITE_END();
