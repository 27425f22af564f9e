// A shape's own kernel is built on another thread, and by one process of a node.
#include <clstream/dbcsr.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <iostream>
#include <sstream>
#include <thread>

#include "child.hpp"
#include "problem.hpp"

namespace {

using namespace std::chrono_literals;

// Enough for a GPU to want a kernel for the shape.
void multiply_plenty(int m = 3) { solve_and_check(Problem({CLSTREAM_DOUBLE, {m}, {2}, {5}, 10'000})); }

// Enough for a GPU to want them sorted.
void multiply_scattered() { solve_and_check(Problem({CLSTREAM_DOUBLE, {32}, {16}, {1}, 12'001, Order::shuffled})); }

// The driver keeps no cache of its own between the cases, so each compile takes its time.
class ColdMachine {
public:
  [[nodiscard]] Environment environment(const Environment& more = {}) const {
    return posing_as("gpu", joined({"CLSTREAM_VERBOSE=3", "CLSTREAM_CACHE_DIR=" + (folder_.path() / "ours").string(),
                                    "POCL_CACHE_DIR=" + (folder_.path() / "pocl").string()},
                                   more));
  }
  // While this file exists, builds with the option do not end. By default they are those of a shape's own kernel.
  [[nodiscard]] std::filesystem::path gate() const { return folder_.path() / "gate"; }
  [[nodiscard]] Environment with_closed_gate(const std::string& option = "-DM=") const {
    write_file(gate(), "");
    return environment({"TEST_DRIVER_STALLS_BUILDS=" + option, "TEST_DRIVER_GATE=" + gate().string()});
  }

private:
  TemporaryFolder folder_;
};

int builds_of_own_kernel(const std::string& output) {
  int count = 0;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) count += occurrences(line, "built ") * occurrences(line, "-DM=3 ");
  return count;
}

void wait_until_stalled(const std::filesystem::path& gate) {
  for (int tries = 0; tries < 6000 && read_file(gate).empty(); ++tries) std::this_thread::sleep_for(10ms);
  REQUIRE(read_file(gate) == "stalled");
}

}  // namespace

CHILD_CASE("working while a build stalls") {
  const char* const gate = std::getenv("TEST_DRIVER_GATE");
  multiply_plenty();
  wait_until_stalled(gate);
  multiply_plenty();
  CHECK(status_of_fork([] { _exit(clstream_compiler_sync() == CLSTREAM_DEVICE_LOST ? 0 : 1); }) == 0);
  std::cerr << "the gate opens\n";
  std::filesystem::remove(gate);
  OK(clstream_compiler_sync());
  multiply_plenty();
}

CHILD_CASE("scattered batches while a build stalls") {
  const char* const gate = std::getenv("TEST_DRIVER_GATE");
  multiply_scattered();
  wait_until_stalled(gate);
  multiply_scattered();
  std::filesystem::remove(gate);
  OK(clstream_compiler_sync());
  multiply_scattered();
}

CHILD_CASE("one scattered batch") { multiply_scattered(); }

CHILD_CASE("leaving with builds to come") {
  const auto work_and_leave = [] {
    for (int m = 3; m < 7; ++m) multiply_plenty(m);
    std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(std::getenv("DELAY"))));
    std::exit(0);
  };
  if (std::getenv("FROM_THREAD") != nullptr) std::jthread(work_and_leave).join();
  work_and_leave();
}

CHILD_CASE("leaving while a build stalls") {
  const char* const gate = std::getenv("TEST_DRIVER_GATE");
  const Problem problem({CLSTREAM_DOUBLE, {3}, {2}, {5}, 100'000});
  for (int batch = 0; batch < 200 && read_file(gate).empty(); ++batch) solve_and_check(problem);
  wait_until_stalled(gate);
  std::thread([=] { std::this_thread::sleep_for(200ms), std::filesystem::remove(gate); }).detach();
  std::exit(0);
}

CHILD_CASE("earning a kernel") {
  multiply_plenty();
  OK(clstream_compiler_sync());
}

CHILD_CASE("starting as DBCSR does") {
  OK(c_dbcsr_acc_set_active_device(0));
  OK(c_dbcsr_acc_init());
  OK(clstream_compiler_sync());
  std::cerr << "the host begins\n";
  solve_and_check(Problem({CLSTREAM_DOUBLE, {5}, {13}, {13}, 50, Order::sorted, 80}));
}

TEST_SUITE_BEGIN("background");

TEST_CASE("the any-shape kernel serves until the shape's own is ready, and a fork meanwhile does not hang") {
  const ColdMachine machine;
  const std::string output = run_passing_child("working while a build stalls", machine.with_closed_gate());
  const std::string before = output.substr(0, output.find("the gate opens"));
  CHECK(builds_of_own_kernel(before) == 0);
  check_mentions(output, {"portable any-shape", "portable-small fixed"});
}

TEST_CASE("batches go unsorted until the sorting kernels are ready, which in later runs is at once") {
  const ColdMachine machine;
  const std::string sort = "launch place_records on stream \"test\"";
  const Environment stalling = machine.with_closed_gate("-DBINS=");
  CHECK(occurrences(run_passing_child("scattered batches while a build stalls", stalling), sort) == 1);
  CHECK(occurrences(run_passing_child("one scattered batch", machine.environment()), sort) == 1);
}

TEST_CASE("an exit at any time is quiet") {
  const ColdMachine machine;
  for (const Environment& when : {Environment{"DELAY=0"}, {"DELAY=400"}, {"DELAY=150", "FROM_THREAD=1"}})
    CHECK(occurrences(run_passing_child("leaving with builds to come", machine.environment(when)), "because") == 0);
}

TEST_CASE("an exit is quiet on a CPU device too, where a self-test's launch needs the compiler again") {
  const ColdMachine machine;
  const std::string output =
      run_passing_child("leaving while a build stalls", joined(machine.with_closed_gate(), {"TEST_DRIVER_POSE=cpu"}));
  CHECK(builds_of_own_kernel(output) == 1);
  CHECK(occurrences(output, "because") == 0);
}

TEST_CASE("of several processes, one builds") {
  const ColdMachine machine;
  std::atomic<int> builds = 0;
  in_threads(
      4, [&](int) { builds += builds_of_own_kernel(run_passing_child("earning a kernel", machine.environment())); });
  CHECK(builds == 1);
}

TEST_CASE("a process does not hang on another whose build never ends") {
  const ColdMachine machine;
  const Environment stalling = machine.with_closed_gate();
  auto stuck = std::async(std::launch::async, [&] { return run_passing_child("earning a kernel", stalling); });
  wait_until_stalled(machine.gate());
  CHECK(builds_of_own_kernel(run_passing_child("earning a kernel", machine.environment())) == 1);
  remove(machine.gate());
  stuck.get();
}

TEST_CASE("DBCSR's first stack finds its kernel built") {
  const std::string output = run_passing_child("starting as DBCSR does", ColdMachine().environment());
  const size_t start = output.find("the host begins");
  check_mentions(output.substr(0, start), {"built portable.cl", "built transpose.cl", "built norms.cl"});
  CHECK(occurrences(output.substr(start), "built ") == 0);
}

TEST_SUITE_END();
