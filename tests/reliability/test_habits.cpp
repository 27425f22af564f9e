// The habits of GPUs' drivers, on simulated machines.
#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "../driver/control.hpp"
#include "child.hpp"
#include "problem.hpp"

namespace {

constexpr const char* group_size_kernels = R"(
  kernel void plain(global int* size) { *size = get_local_size(0); }
  kernel __attribute__((reqd_work_group_size(512, 1, 1))) void stated(global int* size) { *size = get_local_size(0); }
)";

// Each copy is queued while the host function before it still sleeps.
void check_copies_keep_their_turn(std::span<int> host) {
  const auto sleep = [] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  const clstream::Stream stream;
  const clstream::Buffer memory(std::vector{0});
  const clstream::Buffer nine(std::vector{9});
  host[0] = 0;
  stream.call([&] { sleep(), host[0] = 7; });
  OK(clstream_memory_upload(stream.get(), memory.data(), host.data(), sizeof(int)));
  stream.sync();
  CHECK(memory.to_vector()[0] == 7);

  stream.call(sleep);
  OK(clstream_memory_copy(stream.get(), memory.data(), nine.data(), sizeof(int)));
  OK(clstream_memory_download(stream.get(), host.data(), memory.data(), sizeof(int)));
  stream.sync();
  CHECK(host[0] == 9);
}

}  // namespace

CHILD_CASE("two streams that take turns") {
  const clstream::Buffer<int> data(64);
  const std::array<clstream::Stream, 2> streams;
  clstream::Event event;
  for (int turn = 0; turn < 5; ++turn) {
    streams[turn % 2].wait(event);
    data.zero(streams[turn % 2]);
    event.record(streams[turn % 2]);
  }
  CHECK(data.to_vector(streams[0]) == std::vector(64, 0));
  streams[1].sync();
}

TEST_SUITE_BEGIN("machines");

TEST_CASE("the timeline has no impossible span, though NVIDIA's driver gives such times to waits") {
  const TemporaryFolder folder;
  const std::string trace = folder.path() / "trace.json";
  run_passing_child("two streams that take turns", posing_as("sm_70", {"CLSTREAM_TRACE=" + trace}));
  constexpr double microseconds_in_an_hour = 3.6e9;
  int fills = 0;
  for (const auto& event : nlohmann::json::parse(read_file(trace))) {
    fills += event["name"] == "fill" ? 1 : 0;
    CHECK(std::abs(event.value("ts", 0.0)) < microseconds_in_an_hour);
    CHECK(event.value("dur", 0.0) < microseconds_in_an_hour);
  }
  CHECK(fills == 5);
}

TEST_IN_CHILD("on AMD, only a kernel that states its group may have a large one, and no dimension passes 32 bits",
              posing_as("gfx906")) {
  const auto program = clstream::Program::from_source(group_size_kernels);
  const clstream::Stream stream;
  const OnDevice size(std::vector{0});
  const auto launch = [&](const char* name, clstream::Grid grid) {
    program.kernel(name).launch(stream, grid, size.get());
    stream.sync();
  };
  launch("stated", {512, 512});
  CHECK(size.read()[0] == 512);
  check_mentions(refusal_of([&] {
                   launch("plain", {512, 512});
                 }),
                 {"is 256, or 1024 for a kernel with a reqd_work_group_size"});
  check_mentions(refusal_of([&] { launch("plain", {size_t{1} << 32}); }), {"4294967296", "32 bits"});
}

TEST_IN_CHILD("a full AMD card is refused, before its driver falls back to host memory", posing_as("full_gfx906")) {
  size_t free = 0;
  size_t total = 0;
  OK(clstream_device_memory(nullptr, &free, &total));
  CHECK(free == 8 << 20);
  CHECK(total > 1 << 30);
  void* pointer = nullptr;
  check_failure(clstream_memory_allocate(nullptr, 9 << 20, &pointer), CLSTREAM_OUT_OF_MEMORY, {"9437184", "8388608"});
  CHECK(OnDevice(Bytes(7 << 20, 3)).read().back() == 3);
}

TEST_IN_CHILD("queuing batches hardly ever flushes, or asks about a command that has not ended",
              posing_as("gfx906", {"TEST_DRIVER_HOLDS=1", "CLSTREAM_SPECIALIZE=never"})) {
  const Problem problem({CLSTREAM_FLOAT, {3}, {2}, {2}, 5});
  const Operands operands(problem);
  const OnDevice offsets(std::vector{clstream_offsets{problem.tasks[0].a, problem.tasks[0].b, problem.tasks[0].c}});
  const auto queue = [&] {
    OK(clstream_batch_multiply(nullptr, CLSTREAM_FLOAT, 0, 3, 2, 2, {1, 0}, operands.a.get(), operands.b.get(),
                               operands.c.get(), offsets.get(), 1));
  };
  queue();
  OK(clstream_stream_sync(nullptr));
  const long before = test_driver.costs().hidden_markers;
  for (int batch = 0; batch < 3000; ++batch) queue();
  const long markers = test_driver.costs().hidden_markers - before;
  CHECK((markers > 0 && markers <= 3));
  OK(clstream_stream_sync(nullptr));
}

TEST_IN_CHILD("pinned memory takes none of an Intel card's", posing_as("intel_max")) {
  const OnDevice first(std::vector{1});
  const long before = test_driver.costs().bytes_on_card;
  const clstream::Pinned<char> pinned(17 << 20);
  CHECK(before > 0);
  CHECK(test_driver.costs().bytes_on_card == before);
}

TEST_IN_CHILD("copies keep their turn on a driver that stages unmapped memory at once",
              posing_as("intel_max,intel_max", {"TEST_DRIVER_STAGES=1"})) {
  std::vector own{0};
  SUBCASE("pageable") { check_copies_keep_their_turn(own); }
  SUBCASE("pinned afterwards") {
    const clstream::Pin pin(own);
    check_copies_keep_their_turn(own);
  }
  for (const int index : {0, 1}) {
    SUBCASE(index == 0 ? "allocated for this device" : "allocated for another") {
      const clstream::Pinned<int> allocated(1, device_at(index));
      check_copies_keep_their_turn(allocated);
    }
  }
}

TEST_SUITE_END();
