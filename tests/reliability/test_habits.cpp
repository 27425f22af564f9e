// The habits of GPUs' drivers, on simulated machines.
#include <chrono>
#include <clstream/clstream.hpp>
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

void check_refusal(const std::function<void()>& call, std::initializer_list<std::string> parts) {
  try {
    call();
    FAIL("it was not refused");
  } catch (const clstream::Error& error) {
    CHECK(error.status() == CLSTREAM_INVALID_ARGUMENT);
    check_mentions(error.what(), parts);
  }
}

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

CHILD_CASE("large groups on AMD") {
  const auto program = clstream::Program::from_source(group_size_kernels);
  const clstream::Stream stream;
  const OnDevice size(std::vector{0});
  const auto launch = [&](const char* name, clstream::Grid grid) {
    program.kernel(name).launch(stream, grid, size.get());
    stream.sync();
  };
  launch("stated", {512, 512});
  CHECK(size.read()[0] == 512);
  check_refusal([&] { launch("plain", {512, 512}); }, {"is 256, or 1024 for a kernel with a reqd_work_group_size"});
  check_refusal([&] { launch("plain", {size_t{1} << 32}); }, {"4294967296", "32 bits"});
}

CHILD_CASE("allocating on a card that others have filled") {
  size_t free = 0;
  size_t total = 0;
  OK(clstream_device_memory(nullptr, &free, &total));
  CHECK(free == 8 << 20);
  CHECK(total > 1 << 30);
  void* pointer = nullptr;
  check_failure(clstream_memory_allocate(nullptr, 9 << 20, &pointer), CLSTREAM_OUT_OF_MEMORY, {"9437184", "8388608"});
  CHECK(OnDevice(Bytes(7 << 20, 3)).read().back() == 3);
}

CHILD_CASE("a long run of batches") {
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

CHILD_CASE("pinning more than one allocation may hold") {
  const OnDevice first(std::vector{1});
  const long before = test_driver.costs().bytes_on_card;
  void* pinned = nullptr;
  OK(clstream_pinned_allocate(nullptr, 17 << 20, &pinned));
  CHECK(before > 0);
  CHECK(test_driver.costs().bytes_on_card == before);
  OK(clstream_pinned_free(pinned));
}

CHILD_CASE("copying every kind of host memory behind a host function") {
  std::vector own{0};
  SUBCASE("pageable") { check_copies_keep_their_turn(own); }
  SUBCASE("pinned afterwards") {
    const clstream::Pin pin(own);
    check_copies_keep_their_turn(own);
  }
  for (const int index : {0, 1}) {
    SUBCASE(index == 0 ? "allocated for this device" : "allocated for another") {
      clstream_device* device = nullptr;
      OK(clstream_device_get(index, &device));
      const clstream::Pinned<int> allocated(1, device);
      check_copies_keep_their_turn(allocated);
    }
  }
}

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

TEST_CASE("on AMD, only a kernel that states its group may have a large one, and no dimension passes 32 bits") {
  run_passing_child("large groups on AMD", posing_as("gfx906"));
}

TEST_CASE("a full AMD card is refused, before its driver falls back to host memory") {
  run_passing_child("allocating on a card that others have filled", posing_as("full_gfx906"));
}

TEST_CASE("queuing batches hardly ever flushes, or asks about a command that has not ended") {
  run_passing_child("a long run of batches", posing_as("gfx906", {"TEST_DRIVER_HOLDS=1", "CLSTREAM_SPECIALIZE=never"}));
}

TEST_CASE("pinned memory takes none of an Intel card's") {
  run_passing_child("pinning more than one allocation may hold", posing_as("intel_max"));
}

TEST_CASE("copies keep their turn on a driver that stages unmapped memory at once") {
  run_passing_child("copying every kind of host memory behind a host function",
                    posing_as("intel_max,intel_max", {"TEST_DRIVER_STAGES=1"}));
}

TEST_SUITE_END();
