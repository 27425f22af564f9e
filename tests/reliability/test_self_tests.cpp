// A driver that miscompiles any one of the core's kernels is caught before that kernel serves.
#include <thread>

#include "child.hpp"
#include "problem.hpp"

namespace {

void check_refused(int status, const std::string& file) {
  check_failure(status, CLSTREAM_BUILD_FAILED, {file, "self-test gave a wrong result"});
}

}  // namespace

CHILD_CASE("a bad transpose") {
  const std::vector values{1.0, 2.0, 3.0, 4.0};
  const OnDevice data(values);
  check_refused(
      clstream_blocks_transpose(nullptr, CLSTREAM_DOUBLE, 2, 2, data.get(), OnDevice(std::vector{0}).get(), 1),
      "transpose.cl");
  CHECK(data.read() == values);
}

CHILD_CASE("a bad norm") {
  const OnDevice data(std::vector(2, 1.0F));
  const OnDevice one(std::vector{1});
  check_refused(clstream_blocks_squared_norms(nullptr, CLSTREAM_FLOAT, data.get(), one.get(), one.get(), 1, data.get()),
                "norms.cl");
}

CHILD_CASE("a bad fill") {
  const clstream::Buffer<char> memory((size_t{1} << 30) + 100);
  check_refused(clstream_memory_fill(nullptr, memory.data() + memory.size() - 50, 1, 50), "fill.cl");
}

CHILD_CASE("a scattered batch") {
  solve_and_check(Problem({CLSTREAM_DOUBLE, {32}, {16}, {1}, 12'001, Order::shuffled}));
}

CHILD_CASE("a long shape") {
  for (int batch = 0; batch < 2; ++batch) {
    solve_and_check(Problem({CLSTREAM_FLOAT, {300}, {2}, {3}, 10'000}));
    OK(clstream_compiler_sync());
  }
}

CHILD_CASE("a plain add, while all cores are busy") {
  std::vector<std::jthread> rivals(std::thread::hardware_concurrency());
  for (auto& rival : rivals) {
    rival = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  const OnDevice data(std::vector(1, 2.0));
  const clstream_offsets entry{0, 0, 0};
  check_failure(clstream_batch_multiply(nullptr, CLSTREAM_DOUBLE, 0, 1, 1, 1, {1, 0}, data.get(), data.get(),
                                        data.get(), &entry, 1),
                CLSTREAM_UNSUPPORTED, {"no working atomic add"});
}

TEST_SUITE_BEGIN("self_tests");

TEST_CASE("transposes, norms and fills are refused") {
  run_passing_child("a bad transpose", misreading(" + i / n];", " + i / m];"));
  run_passing_child("a bad norm", misreading("distance > 0", "distance > 1"));
  run_passing_child("a bad fill", misreading("edge = max(at, begin)", "edge = at"));
}

TEST_CASE("a batch goes unsorted") {
  Environment wrong = misreading("field <= is.c_field", "field < is.c_field");
  wrong.emplace_back("CLSTREAM_SPECIALIZE=never");  // so that the batch waits for the sorting kernels
  check_mentions(run_passing_child("a scattered batch", wrong),
                 {"scattered batches will be slower", "self-test gave a wrong result"});
}

TEST_CASE("a shape with a long side goes to the any-shape kernel") {
  check_mentions(run_passing_child("a long shape", misreading("m = M,", "m = M % 256,")),
                 {"any-shape kernel serves 300x2x3"});
}

TEST_CASE("an add that is not atomic is caught, even on busy cores") {
  for (int run = 0; run < 5; ++run) {
    run_passing_child("a plain add*", misreading("for (ulong guess =", "*to += value; return; for (ulong guess ="));
  }
}

TEST_SUITE_END();
