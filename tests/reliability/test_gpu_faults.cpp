// What the test driver only imitates, provoked on a real GPU. On a CPU device these cases would crash the process or
// exhaust the host, so they run only by name: --test-suite=gpu_faults --no-skip
#include <clstream/clstream.hpp>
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

// A call that does not wait may succeed, but if it fails it must not blame anything but the crash.
template <class Call>
clstream_status long_after(Crash& crash, const Call& call) {
  std::this_thread::sleep_for(std::chrono::seconds(1));
  const clstream_status status = call();
  return status != CLSTREAM_OK ? status : clstream_stream_sync(crash.stream);
}

const std::map<std::string, clstream_status (*)(Crash&)>& ways_to_notice() {
  static const std::map<std::string, clstream_status (*)(Crash&)> ways{
      {"stream", [](Crash& crash) { return clstream_stream_sync(crash.stream); }},
      {"device", [](Crash& /*crash*/) { return clstream_device_sync(nullptr); }},
      {"event", [](Crash& crash) { return clstream_event_sync(crash.event); }},
      {"query", [](Crash& crash) { return poll_until_done(crash.event); }},
      {"download",
       [](Crash& crash) {
         int pageable = 0;
         return clstream_memory_download(crash.stream, &pageable, crash.memory.data(), sizeof pageable);
       }},
      {"other stream",
       [](Crash& crash) {
         OK(clstream_stream_wait(crash.other_stream, crash.event));
         return clstream_stream_sync(crash.other_stream);
       }},
      {"late query", [](Crash& crash) { return long_after(crash, [&] { return poll_until_done(crash.event); }); }},
      {"late allocation",
       [](Crash& crash) {
         void* memory = nullptr;
         return long_after(crash, [&] { return clstream_memory_allocate(nullptr, 1000, &memory); });
       }},
      {"late pinning",
       [](Crash& crash) {
         void* memory = nullptr;
         return long_after(crash, [&] { return clstream_pinned_allocate(nullptr, 1000, &memory); });
       }},
      {"late launch",
       [](Crash& crash) {
         const std::array arguments{clstream_argument_pointer(crash.memory.data()), clstream_argument_long(0)};
         return long_after(crash, [&] {
           return clstream_kernel_launch(crash.other_stream, crash.poke.get(), {{1}, {}}, arguments.data(), 2);
         });
       }},
      {"late fill",
       [](Crash& crash) {
         return long_after(crash, [&] { return clstream_memory_fill(crash.other_stream, crash.memory.data(), 0, 1); });
       }},
      {"late record",
       [](Crash& crash) { return long_after(crash, [&] { return clstream_event_record(crash.event, nullptr); }); }},
      {"late stream",
       [](Crash& crash) {
         clstream_stream* stream = nullptr;
         return long_after(crash, [&] { return clstream_stream_create(nullptr, "", CLSTREAM_STREAM_TIMED, &stream); });
       }},
      {"late build",
       [](Crash& crash) {
         clstream_program* program = nullptr;
         return long_after(
             crash, [&] { return clstream_program_from_source(nullptr, "kernel void k(int i) {}", {}, {}, &program); });
       }},
  };
  return ways;
}

}  // namespace

CHILD_CASE("crashing a kernel") {
  Crash crash;
  const clstream_status status = ways_to_notice().at(std::getenv("TEST_WAY"))(crash);
  check_failure(status, CLSTREAM_DEVICE_LOST, {"results are lost", "CLSTREAM_CHECK=1"});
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
    for (const auto& way : ways_to_notice()) {
      const std::string& name = way.first;
      const Outcome outcome = run_child("crashing a kernel", {"TEST_WAY=" + name});
      CHECK_MESSAGE(outcome.exit_code == 0, name, "\n", outcome.output);
    }
  }

  TEST_CASE("memory that another process holds is refused, and the library stays usable") {
    REQUIRE(device_info().is_gpu);
    std::array<clstream::Buffer<char>, 9> tenths;
    for (auto& tenth : tenths) tenth = clstream::Buffer<char>(device_info().memory_bytes / 10);
    run_passing_child("asking for memory that another process holds");
  }
}
