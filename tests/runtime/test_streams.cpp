// Streams, events, threads and several devices.

#include <deque>
#include <thread>

#include "child.hpp"
#include "lent.hpp"
#include "problem.hpp"

CHILD_CASE("leaving with work pending") {
  const auto* work = new SlowWork;
  work->queue(*new TestStream);
  std::exit(3);
}

TEST_SUITE_BEGIN("streams");

TEST_CASE("an event that was never recorded is done") {
  const TestEvent event;
  CHECK(event.done());
  OK(clstream_event_sync(event));
  OK(clstream_stream_wait(nullptr, event));
}

TEST_CASE("launches and pinned copies return at once, and a polled event completes") {
  const SlowWork work;
  const TestStream stream;
  const TestEvent event;
  const clstream::Pinned<double> pinned(1);
  work.queue(stream);
  OK(clstream_memory_download(stream, pinned.data(), work.result().get(), sizeof(double)));
  OK(clstream_event_record(event, stream));
  CHECK_FALSE(event.done());
  for (int done = 0; done == 0;) OK(clstream_event_query(event, &done));
  CHECK(pinned[0] == work.amount());
}

TEST_CASE("an event behind a copy, or on an idle stream, does not wait for another stream's kernel") {
  const SlowWork work;
  const TestStream busy;
  const TestStream copier;
  const TestEvent worked;
  const TestEvent copied;
  const OnDevice memory(std::vector{7});
  const clstream::Pinned<int> pinned(1);
  OK(clstream_stream_sync(copier));
  work.queue(busy);
  OK(clstream_event_record(worked, busy));
  OK(clstream_event_record(copied, copier));
  OK(clstream_event_sync(copied));
  OK(clstream_memory_download(copier, pinned.data(), memory.get(), sizeof(int)));
  OK(clstream_event_record(copied, copier));
  OK(clstream_event_sync(copied));
  CHECK(pinned[0] == 7);
  // On a CPU the kernel may hold all the threads that could copy.
  if (device_info().is_gpu != 0) CHECK_FALSE(worked.done());
}

TEST_CASE("a stream is idle once its work has ended, also if its queue was lent") {
  const SlowWork work;
  for (const bool is_lent : {false, true}) {
    const clstream::Stream stream;
    if (is_lent) lent_queue(stream);
    work.queue(stream.get());
    CHECK_FALSE(stream.idle());
    while (!stream.idle()) std::this_thread::yield();
    CHECK(work.result().read().back() == (is_lent ? 2 : 1) * work.amount());
  }
  OK(clstream_stream_sync(nullptr));
  CHECK(clstream::StreamView().idle());
}

TEST_CASE("a wait keeps the record that it saw, whatever becomes of the event") {
  const SlowWork work;
  const TestStream producer(nullptr, CLSTREAM_STREAM_LOW_PRIORITY);
  const TestStream consumer(nullptr, CLSTREAM_STREAM_HIGH_PRIORITY);
  work.queue(producer);
  {
    const TestEvent event;
    OK(clstream_event_record(event, producer));
    OK(clstream_stream_wait(consumer, event));
    OK(clstream_event_record(event, nullptr));
  }
  CHECK(work.result().read(consumer).back() == work.amount());
}

TEST_CASE("a device sync drains the streams of other threads, destroyed ones too") {
  const SlowWork work;
  const TestEvent event;
  in_threads(1, [&](int) {
    const TestStream stream;
    work.queue(stream);
    OK(clstream_event_record(event, stream));
  });
  OK(clstream_device_sync(nullptr));
  CHECK(event.done());
  CHECK(work.result().read().front() == work.amount());
}

TEST_CASE("only timed streams give times, whichever streams were destroyed before") {
  const TestEvent start;
  const TestEvent end;
  for (const int flags : {0, int{CLSTREAM_STREAM_TIMED}, 0}) {
    const TestStream stream(nullptr, flags);
    OK(clstream_event_record(start, stream));
    OK(clstream_event_record(end, stream));
    double seconds = -1;
    const clstream_status status = clstream_event_elapsed(start, end, &seconds);
    if (flags == 0) check_refusal(status, {"CLSTREAM_STREAM_TIMED"});
    CHECK((seconds >= 0) == (flags != 0));
  }
}

TEST_CASE("stale and mistaken handles are errors") {
  clstream_stream* stream = nullptr;
  OK(clstream_stream_create(nullptr, nullptr, 0, &stream));
  OK(clstream_stream_destroy(stream));
  const TestStream successor;
  check_refusal(clstream_stream_sync(stream), {"not a live stream"});
  check_refusal(clstream_stream_destroy(stream), {"not a live stream"});
  check_refusal(clstream_event_sync(nullptr), {"event is null"});
  check_refusal(clstream_stream_create(nullptr, "", 3, &stream), {"priority"});
  clstream_device* device = nullptr;
  check_refusal(clstream_device_get(99, &device), {"no device 99"});
  check_refusal(clstream_device_get(-1, &device), {"no device -1"});
  OK(clstream_stream_destroy(nullptr));
  OK(clstream_event_destroy(nullptr));
}

TEST_CASE("hundreds of streams and thousands of events are live at once") {
  const std::deque<TestStream> streams(200);
  const std::deque<TestEvent> events(20'000);
  const OnDevice memory(Bytes(streams.size()));
  for (size_t i = 0; i < streams.size(); ++i) OK(clstream_memory_fill(streams[i], memory.get() + i, 1, 1));
  for (size_t i = 0; i < events.size(); ++i) OK(clstream_event_record(events[i], streams[i % streams.size()]));
  for (const TestEvent& event : events) OK(clstream_event_sync(event));
  CHECK(memory.read() == Bytes(streams.size(), 1));
}

TEST_CASE("threads multiply on streams of their own, and on one that they share") {
  const TestStream shared;
  in_threads(16, [&](int thread) {
    for (unsigned round = 0; round < 10; ++round) {
      const Problem problem({CLSTREAM_DOUBLE, {5, 13}, {4, 9}, {6}, 50 + 40 * thread, Order::shuffled, 0, 1, round});
      solve_and_check(problem);
      const Operands operands(problem);
      queue_problem(shared, problem, operands);
      problem.check_result(operands.c.read(shared));
    }
  });
}

TEST_CASE("one kernel runs on several streams with ever wider grids") {
  constexpr int blocks = 300;
  const OnDevice data(std::vector(20'000, 1.0));
  const OnDevice offsets(std::vector(blocks, 0));
  const OnDevice sizes(std::vector(blocks, 20'000));
  in_threads(4, [&](int thread) {
    const TestStream stream;
    const OnDevice norms(std::vector(blocks, 0.0F));
    for (int count = 1 + thread; count <= blocks; count += 4) {
      OK(clstream_blocks_squared_norms(stream, CLSTREAM_DOUBLE, data.get(), offsets.get(), sizes.get(), count,
                                       norms.get()));
    }
    CHECK(norms.read(stream)[blocks - 4] == 20'000);
  });
}

TEST_IN_CHILD("two devices work in one process",
              {"CLSTREAM_DEVICE=portable computing", "POCL_DEVICES=pthread pthread"}) {
  const std::array devices{device_at(0), device_at(1)};
  in_threads(2, [&](int index) {
    OK(clstream_device_set_default(devices[index]));
    solve_and_check(Problem({CLSTREAM_DOUBLE, {5, 6}, {7}, {3}}), devices[index]);
    CHECK(device_info().index == index);
  });
  const TestStream first(devices[0]);
  const TestStream second(devices[1]);
  const OnDevice memory(Bytes(8), 0, devices[0]);
  check_refusal(clstream_memory_fill(second, memory.get(), 1, 8), {"on device 0", "stream is on device 1"});
  OK(clstream_device_set_default(devices[0]));
  const SlowWork work;
  const TestEvent on_first;
  const TestEvent on_second;
  work.queue(first);
  OK(clstream_event_record(on_first, first));
  OK(clstream_stream_wait(second, on_first));
  OK(clstream_event_record(on_second, second));
  OK(clstream_event_sync(on_second));
  CHECK(on_first.done());
}

TEST_CASE("a process may leave with work pending") {
  const Outcome outcome = run_child("leaving with work pending");
  CHECK_MESSAGE(outcome.exit_code == 3, outcome.output);
}

TEST_SUITE_END();
