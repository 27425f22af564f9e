// What the test driver only imitates, provoked on a real GPU. On a CPU device these cases would crash the process or
// exhaust the host, so they run only by name: --test-suite=gpu_faults --no-skip
#include <map>
#include <thread>

#include "child.hpp"
#include "problem.hpp"

namespace {

// A kernel that writes far outside its buffer, with a download and an event queued behind it.
struct Crash {
  clstream::Kernel poke =
      clstream::Program::from_source("kernel void poke(global int* x, long at) { x[at] = 7; }").kernel("poke");
  SlowWork delay;
  TestStream stream;
  TestStream other_stream;
  TestEvent event;
  clstream::Buffer<int> memory{1};
  clstream::Pinned<int> landing{1};
  void* new_memory = nullptr;

  Crash() {
    poke(1, memory, 0L);
    OK(clstream_device_sync(nullptr));
    landing[0] = 0;
    delay.queue(stream);
    poke.launch({stream}, 1, memory, 1L << 40);
    memory.download(landing, {stream});
    OK(clstream_event_record(event, stream));
  }
};

clstream_status poll_until_done(clstream_event* event) {
  clstream_status status = CLSTREAM_OK;
  for (int done = 0; done == 0 && status == CLSTREAM_OK;) status = clstream_event_query(event, &done);
  return status;
}

using Ways = std::map<std::string, clstream_status (*)(Crash&)>;

const Ways calls_that_wait{
    {"stream", [](Crash& crash) { return clstream_stream_sync(crash.stream); }},
    {"device", [](Crash&) { return clstream_device_sync(nullptr); }},
    {"event", [](Crash& crash) { return clstream_event_sync(crash.event); }},
    {"query", [](Crash& crash) { return poll_until_done(crash.event); }},
    {"download",
     [](Crash& crash) { return clstream_memory_download(crash.stream, Bytes(4).data(), crash.memory.data(), 4); }},
    {"other stream",
     [](Crash& crash) {
       OK(clstream_stream_wait(crash.other_stream, crash.event));
       return clstream_stream_sync(crash.other_stream);
     }},
};

const Ways late_calls{
    {"late query", [](Crash& crash) { return poll_until_done(crash.event); }},
    {"late allocation", [](Crash& crash) { return clstream_memory_allocate(nullptr, 1000, &crash.new_memory); }},
    {"late pinning", [](Crash& crash) { return clstream_pinned_allocate(nullptr, 1000, &crash.new_memory); }},
    {"late launch",
     [](Crash& crash) {
       const std::array arguments{clstream_argument_pointer(crash.memory.data()), clstream_argument_long(0)};
       return clstream_kernel_launch(crash.other_stream, crash.poke.get(), {{1}, {}}, arguments.data(), 2);
     }},
    {"late fill", [](Crash& crash) { return clstream_memory_fill(crash.other_stream, crash.memory.data(), 0, 1); }},
    {"late record", [](Crash& crash) { return clstream_event_record(crash.event, nullptr); }},
    {"late stream",
     [](Crash&) {
       clstream_stream* stream = nullptr;
       return clstream_stream_create(nullptr, "", CLSTREAM_STREAM_TIMED, &stream);
     }},
    {"late build",
     [](Crash&) {
       clstream_program* program = nullptr;
       return clstream_program_from_source(nullptr, "kernel void k(int i) {}", {}, {}, &program);
     }},
};

// A late call may succeed, but if it fails it must not blame anything but the crash.
clstream_status notice(Crash& crash, const std::string& way) {
  if (calls_that_wait.contains(way)) return calls_that_wait.at(way)(crash);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  const clstream_status status = late_calls.at(way)(crash);
  return status != CLSTREAM_OK ? status : clstream_stream_sync(crash.stream);
}

}  // namespace

CHILD_CASE("crashing a kernel") {
  Crash crash;
  check_failure(notice(crash, std::getenv("TEST_WAY")), CLSTREAM_DEVICE_LOST, {"results are lost", "CLSTREAM_CHECK=1"});
  CHECK(clstream_memory_fill(nullptr, crash.memory.data(), 0, 1) == CLSTREAM_DEVICE_LOST);
  CHECK(crash.landing[0] == 0);
}

CHILD_CASE("asking for memory that another process holds") {
  const size_t fifth = device_info().memory_bytes / 5;
  void* memory = nullptr;
  check_failure(clstream_memory_allocate(nullptr, fifth, &memory), CLSTREAM_OUT_OF_MEMORY, {std::to_string(fifth)});
  solve_and_check(Problem({CLSTREAM_DOUBLE, {23, 5}, {13}, {13}, 2000}));
}

TEST_SUITE("gpu_faults" * doctest::skip()) {
  TEST_CASE("a crashed kernel loses the device, whichever call notices it, and nothing behind it runs") {
    REQUIRE(device_info().is_gpu);
    for (const Ways& ways : {calls_that_wait, late_calls}) {
      for (const auto& way : ways) run_passing_child("crashing a kernel", {"TEST_WAY=" + way.first});
    }
  }

  TEST_CASE("memory that another process holds is refused, and the library stays usable") {
    REQUIRE(device_info().is_gpu);
    std::array<clstream::Buffer<char>, 9> tenths;
    for (auto& tenth : tenths) tenth = clstream::Buffer<char>(device_info().memory_bytes / 10);
    run_passing_child("asking for memory that another process holds");
  }
}
