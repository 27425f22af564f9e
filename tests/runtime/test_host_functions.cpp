// Functions of the host in a stream's order. Nothing that queues work waits for one, so a fault here shows as a hang.
#include <unistd.h>

#include <clstream/vector.hpp>
#include <deque>
#include <future>
#include <nlohmann/json.hpp>
#include <numeric>

#include "../driver/control.hpp"
#include "child.hpp"
#include "lent.hpp"
#include "problem.hpp"

namespace {

// Blocks a stream until it is opened.
class Gate {
public:
  explicit Gate(clstream::StreamView stream) {
    stream.call([opened = opener_.get_future()] { opened.wait(); });
  }
  void open() { opener_.set_value(); }

private:
  std::promise<void> opener_;
};

// Each launch is wider than all before, and the kernel is new.
void count_up(const clstream::Stream& stream, clstream::Span<int> counts, int step) {
  const auto kernel = clstream::Program::from_source("kernel void add(global int* x) { x[get_global_id(0)] += STEP; }",
                                                     {.defines = {"STEP=" + std::to_string(step)}})
                          .kernel("add");
  for (size_t items = 1; items <= counts.size(); ++items) kernel.launch(stream, items, counts);
}

// On a stream, with all its operands made before.
class EveryKindOfWork {
public:
  EveryKindOfWork() { std::iota(host_.begin(), host_.end(), 1); }

  void queue(const clstream::Stream& stream) {
    counts_.zero(stream);
    count_up(stream, counts_, 1);
    for (int i = 0; i < batches; ++i) queue_problem(stream.get(), problem_, operands_.emplace_back(problem_));
    const clstream::Buffer<double> passing(4);
    passing.upload(host_, stream);
    passing.subspan(1, 3).copy_from(passing.subspan(0, 3), stream);
    clstream::Vectors<double>(stream).scale(10, passing);
    passing.download_2d(host_, {.rows = 1, .columns = 2, .to_pitch = 2, .from_pitch = 3}, stream);
    clstream::Vectors<double>(stream).sum(passing, sum_.data());
  }

  void check(const clstream::Stream& stream) const {
    CHECK(counts_.to_vector(stream) == std::vector{3, 2, 1});
    for (const Operands& operands : operands_) problem_.check_result(operands.c.read());
    CHECK(std::vector(host_.begin(), host_.end()) == std::vector<double>{10, 2, 30, 4});
    CHECK(sum_[0] == 70);
  }

private:
  static constexpr int batches = 7;  // more than may be staged at a time

  Problem problem_{{CLSTREAM_DOUBLE, {3, 4}, {2}, {5}}};
  std::deque<Operands> operands_;
  clstream::Buffer<int> counts_{3};
  clstream::Pinned<double> host_{4};
  clstream::Pinned<double> sum_{1};
};

void check_queuing_behind_and_beside(bool is_lent) {
  const std::array<clstream::Stream, 3> streams;
  const auto& [blocked, follower, free] = streams;
  std::array<EveryKindOfWork, 3> work;
  const clstream::Event event;
  if (is_lent) lent_queue(blocked), lent_queue(follower);
  Gate gate(blocked);
  work[0].queue(blocked);
  event.record(blocked);
  follower.wait(event);
  work[1].queue(follower);
  const int many = is_lent ? 300 : 9000;
  int calls = 0;
  for (int i = 0; i < many; ++i) follower.call([&] { ++calls; });
  work[2].queue(free);
  work[2].check(free);
  CHECK_FALSE((event.done() || follower.idle() || calls > 0));
  gate.open();
  work[1].check(follower);
  CHECK((event.done() && calls == many));
  work[0].check(blocked);
}

}  // namespace

CHILD_CASE("queuing behind and beside a blocked function") {
  alarm(400);
  check_queuing_behind_and_beside(false);
  if (&test_driver != nullptr) CHECK(test_driver.costs().user_events == 0);
}

TEST_SUITE_BEGIN("host_functions");

TEST_CASE("host functions run between the work before and after them, and hold up no one else") {
  const clstream::Stream stream;
  const clstream::Stream other;
  const clstream::Pinned<int> value(1);
  const clstream::Buffer memory(std::vector{0});
  Gate gate(stream);
  for (int round = 0; round < 50; ++round) {
    memory.download(value, stream);
    stream.call([&] { ++value[0]; });
    memory.upload(value, stream);
  }
  CHECK_FALSE(stream.idle());
  other.call([&] { gate.open(); });
  CHECK(memory.to_vector(stream)[0] == 50);
  other.sync();
}

TEST_CASE("no call that queues work waits for a host function") {
  run_passing_child("queuing behind and beside a blocked function");
  check_queuing_behind_and_beside(true);
}

TEST_CASE("nor does it with the timeline on, which shows that work too") {
  const TemporaryFolder folder;
  const std::string trace = folder.path() / "trace.json";
  run_passing_child("queuing behind and beside a blocked function", {"CLSTREAM_TRACE=" + trace});
  const auto is_launch = [](const nlohmann::json& event) { return event["name"] == "add"; };
  CHECK(std::ranges::count_if(nlohmann::json::parse(read_file(trace)), is_launch) == 9);
}

TEST_CASE("a backlog far longer than any that is kept in step does not wait either") {
  const clstream::Stream stream;
  Gate gate(stream);
  int calls = 0;
  for (int i = 0; i < 140'000; ++i) stream.call([&] { ++calls; });
  gate.open();
  stream.sync();
  CHECK(calls == 140'000);
}

TEST_CASE("a new stream has none of the work of those that were destroyed") {
  std::deque<Gate> gates;
  for (int i = 0; i < 100; ++i) {
    const clstream::Stream stream;
    stream.sync();
    gates.emplace_back(stream);
  }
  for (Gate& gate : gates) gate.open();
  const SlowWork work;
  work.queue(TestStream());
  CHECK(clstream::Stream().idle());
  OK(clstream_device_sync(nullptr));
}

TEST_CASE("what a function owns may be freed with it, while later work still uses the memory") {
  const clstream::Stream stream;
  const clstream::Stream other;
  const clstream::Buffer memory(std::vector{0});
  clstream::Pinned<int> pinned(1);
  const std::span<int> source = pinned;
  std::vector own{1};
  source[0] = 42;
  Gate first(stream);
  Gate second(other);
  memory.upload(source, other);
  stream.call([pinned = std::move(pinned), pin = clstream::Pin(own), buffer = clstream::Buffer<int>(1),
               event = clstream::Event(), spare = clstream::Stream()] {});
  first.open();
  stream.sync();
  for (int i = 0; i < 10; ++i) clstream::Buffer(std::vector(1, -1));
  second.open();
  CHECK(memory.to_vector(other)[0] == 42);
}

TEST_CASE("a stranger's commands on a lent queue keep their place, whenever it was lent") {
  for (const bool is_lent_early : {true, false}) {
    const clstream::Stream stream;
    const clstream::Buffer memory(std::vector{0});
    const clstream::Pinned<int> values(3);
    cl_mem buffer = lent_buffer(memory.data());
    if (is_lent_early) lent_queue(stream);
    Gate gate(stream);
    stream.call([&] { values[0] = 5, values[1] = values[2] = 0; });
    memory.upload({values.data(), 1}, stream);
    REQUIRE(clEnqueueReadBuffer(lent_queue(stream), buffer, CL_FALSE, 0, 4, &values[1], 0, nullptr, nullptr) ==
            CL_SUCCESS);
    stream.call([&] { values[2] = values[1] + 1; });
    memory.upload({&values[2], 1}, stream);
    gate.open();
    CHECK(memory.to_vector(stream)[0] == 6);
  }
}

TEST_CASE("a host function that would wait gets an error, and so does the release of its data") {
  static std::array<clstream_status, 2> statuses{};
  OK(clstream_stream_call_and_release(
      nullptr, [](void*) { statuses[0] = clstream_stream_sync(nullptr); }, nullptr,
      [](void*) { statuses[1] = clstream_device_sync(nullptr); }));
  OK(clstream_stream_sync(nullptr));
  CHECK(std::ranges::count(statuses, CLSTREAM_INVALID_ARGUMENT) == 2);
  check_refusal(clstream_stream_call(nullptr, nullptr, nullptr), {"null"});
}

TEST_IN_CHILD("on a lost device, host functions are left out and nothing hangs", {}) {
  const clstream::Stream stream;
  const clstream::Event event;
  std::promise<void> release;
  bool has_run = false;
  stream.call([gate = release.get_future()] { gate.wait(), throw 1; });
  const auto held = std::make_shared<int>();
  stream.call([&has_run, held, pinned = clstream::Pinned<int>(1)] { has_run = true; });
  event.record(stream);
  release.set_value();
  check_failure(clstream_event_sync(event.get()), CLSTREAM_DEVICE_LOST, {"host function"});
  check_failure(clstream_stream_sync(stream.get()), CLSTREAM_DEVICE_LOST, {"host function"});
  CHECK_FALSE(has_run);
  CHECK_THROWS(stream.call([held] {}));
  CHECK(held.use_count() == 1);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("host_functions_posed");

TEST_CASE("on other drivers too, nothing waits for a host function, and the driver never has to") {
  const std::string test = "queuing behind and beside a blocked function";
  run_passing_child(test, posing_as("sm_70", {"TEST_DRIVER_HOLDS=1"}));
  run_passing_child(test, posing_as("cpu", {"POCL_DEVICES=basic"}));
}

TEST_IN_CHILD("on NVIDIA, a lent queue refuses what would block the driver", posing_as("sm_70")) {
  const clstream::Stream stream;
  lent_queue(stream);
  Gate gate(stream);
  int calls = 0;
  const auto count = [](void* counter) { ++*static_cast<int*>(counter); };
  for (int i = 0; i < 511; ++i) OK(clstream_stream_call(stream.get(), count, &calls));
  check_refusal(clstream_stream_call(stream.get(), count, &calls), {"512", "lent"});
  gate.open();
  for (int i = 0; i < 3000; ++i) OK(clstream_stream_call(stream.get(), count, &calls));
  stream.sync();
  CHECK(calls == 3511);
}

TEST_IN_CHILD("a stream waits for another device without its caller", posing_as("cpu,cpu")) {
  const clstream::Stream here;
  const clstream::Stream there("there", 0, device_at(1));
  const clstream::Event event;
  Gate gate(here);
  event.record(here);
  there.wait(event);
  CHECK_FALSE(there.idle());
  gate.open();
  there.sync();
  CHECK(event.done());
}

TEST_IN_CHILD("an allocation waits for memory that was freed behind a host function, rather than fail",
              posing_as("small_gpu")) {
  const clstream::Stream stream;
  const clstream::Pinned<char> seen(10);
  for (size_t round = 0; round < seen.size(); ++round) {
    const clstream::Buffer<char> large(4 << 20);
    stream.call([] { usleep(20'000); });
    OK(clstream_memory_fill(stream.get(), large.data(), 7, large.size()));
    large.subspan(round, 1).download({&seen[round], 1}, stream);
  }
  stream.sync();
  CHECK(std::ranges::count(seen, 7) == 10);
}

TEST_SUITE_END();
