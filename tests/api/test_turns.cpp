// The ticks of DBCSR and DBM on a GPU that another process uses too.
#include <clstream/cp2k.h>

#include <numeric>
#include <span>

#include "child.hpp"
#include "dbcsr_calls.hpp"

namespace {

struct NamedStream : Immovable {
  explicit NamedStream(const char* name) { OK(c_dbcsr_acc_stream_create(&handle, name, -1)); }
  ~NamedStream() { c_dbcsr_acc_stream_destroy(handle); }
  void* handle = nullptr;
};

struct Tick {
  bool has_transposed, has_taken;
};

// Where the stack is taken, C must be right, and otherwise untouched.
Tick tick_of(const Recipe& recipe, const char* panel_stream = "MemCpy (odd ticks)",
             const char* stack_stream = "Calc stream  1") {
  const Problem problem(recipe);
  const Operands operands(problem);
  const NamedStream panels(panel_stream);
  const NamedStream stacks(stack_stream);
  const Bytes b = operands.b.read();
  const Bytes c = operands.c.read();
  transpose_b(problem, operands, panels.handle);
  OK(c_dbcsr_acc_device_synchronize());
  const int status = process_stack(problem, operands, stacks.handle, stacks.handle);
  OK(c_dbcsr_acc_stream_sync(stacks.handle));
  REQUIRE(status <= 0);
  if (status == 0) problem.check_result(operands.c.read());
  if (status < 0) CHECK(operands.c.read() == c);
  return {operands.b.read() != b, status == 0};
}

const Recipe small_stack{CLSTREAM_DOUBLE, {5}, {6}, {7}, 50};
const Recipe large_stack{CLSTREAM_DOUBLE, {5}, {6}, {7}, 30'000};

// The stand-in serves only where no GPU of NVIDIA's is at hand.
Environment on_nvidia(const Environment& more = {}) {
  const bool is_at_hand = std::string(clstream::device_info().vendor).starts_with("NVIDIA");
  return is_at_hand ? more : posing_as("sm_70", more);
}

bool builds_own_kernel(const Environment& environment) {
  const Environment without_cache = joined(environment, {"CLSTREAM_CACHE_DIR=off", "CLSTREAM_VERBOSE=2"});
  return occurrences(run_passing_child("two million products of one shape", without_cache), " -DM=5 ") > 0;
}

}  // namespace

CHILD_CASE("ticks as they were asked for") {
  const auto [has_transposed, has_taken] = tick_of(small_stack);
  CHECK((has_transposed && has_taken));
}

CHILD_CASE("ticks with few turns") {
  for (const Recipe& recipe : {large_stack, Recipe{CLSTREAM_COMPLEX_DOUBLE, {3, 9}, {4, 81}, {5, 13}, 1000}}) {
    const auto [has_transposed, has_taken] = tick_of(recipe);
    CHECK((!has_transposed && has_taken));
  }
  for (int tick = 0; tick < 3; ++tick) CHECK_FALSE(tick_of(small_stack).has_taken);
  const auto [has_transposed, has_taken] = tick_of(small_stack, "a benchmark's", "and its other");
  CHECK((has_transposed && has_taken));
}

CHILD_CASE("many small stacks in one tick") {
  const Problem problem({CLSTREAM_DOUBLE, {5}, {6}, {7}, 1000, Order::shuffled, max_kernel_dim});
  const Operands operands(problem);
  const NamedStream stacks("Calc stream  1");
  int declined = 0;
  while (declined < 100 && process_stack(problem, operands, stacks.handle, stacks.handle) < 0) ++declined;
  OK(c_dbcsr_acc_stream_sync(stacks.handle));
  CHECK((declined > 1 && declined < 100));
  problem.check_result(operands.c.read());
}

CHILD_CASE("two million products of one shape") {
  const Problem problem(large_stack);
  const Operands operands(problem);
  const NamedStream stacks("Calc stream  1");
  for (int i = 0; i < 67; ++i) OK(process_stack(problem, operands, stacks.handle, stacks.handle));
  OK(c_dbcsr_acc_stream_sync(stacks.handle));
  OK(clstream_compiler_sync());
}

CHILD_CASE("zeros on DBCSR's stream") {
  const NamedStream stacks("Calc stream  1");
  for (const size_t bytes : {1000, 5 << 20}) {
    Bytes expected(bytes + 10, 7);
    const OnDevice memory(expected);
    OK(c_dbcsr_acc_memset_zero(memory.get(), 3, bytes, stacks.handle));
    OK(c_dbcsr_acc_stream_sync(stacks.handle));
    std::fill_n(expected.begin() + 3, bytes, 0);
    CHECK(memory.read() == expected);
  }
}

CHILD_CASE("small uploads on DBCSR's streams") {
  const NamedStream odd("MemCpy (odd ticks)");
  const NamedStream even("MemCpy (even ticks)");
  const TestEvent uploaded;
  Bytes expected(100'000);
  std::iota(expected.begin(), expected.end(), 0);
  const OnDevice memory(expected);
  bool is_odd = true;
  for (const auto& [first, bytes] :
       {std::pair(0, 16), {5, 3}, {17, 2}, {1001, 40'000}, {2000, 50'000}, {70'001, 24}, {99'000, 1000}}) {
    void* const stream = (is_odd = !is_odd) ? odd.handle : even.handle;
    Bytes piece(bytes);
    std::ranges::generate(piece, [value = bytes]() mutable { return ++value % 251; });
    OK(c_dbcsr_acc_stream_wait_event(stream, uploaded.get()));
    OK(c_dbcsr_acc_memcpy_h2d(piece.data(), memory.get() + first, bytes, stream));
    OK(c_dbcsr_acc_event_record(uploaded.get(), stream));
    std::ranges::copy(piece, expected.begin() + first);
  }
  OK(c_dbcsr_acc_device_synchronize());
  CHECK(memory.read() == expected);
}

// Each stream overwrites what the other has written, from pinned memory, and only the waits keep their order.
CHILD_CASE("small uploads on DBM's streams") {
  constexpr size_t count = 300;
  constexpr size_t rounds = 40;
  std::array<offloadStream_t, 2> streams{};
  for (offloadStream_t& stream : streams) offloadStreamCreate(&stream);
  const TestEvent uploaded;
  void* pinned = nullptr;
  offloadMallocHost(&pinned, rounds * count);
  const std::span pieces(static_cast<unsigned char*>(pinned), rounds * count);
  std::ranges::generate(pieces, [value = 0]() mutable { return ++value % 251; });
  Bytes expected(3 * rounds + count);
  const OnDevice memory(expected);
  for (size_t round = 0; round < rounds; ++round) {
    const std::span piece = pieces.subspan(round * count, count - round);
    offloadStreamWaitEvent(streams[round % 2], uploaded.get());
    offloadMemcpyAsyncHtoD(memory.get() + 3 * round, piece.data(), piece.size(), streams[round % 2]);
    offloadEventRecord(uploaded.get(), streams[round % 2]);
    std::ranges::copy(piece, &expected[3 * round]);
  }
  offloadDeviceSynchronize();
  CHECK(memory.read() == expected);
  offloadFreeHost(pinned);
  for (offloadStream_t stream : streams) offloadStreamDestroy(stream);
}

CHILD_CASE("another rank") {
  OK(c_dbcsr_acc_set_active_device(0));
  OK(c_dbcsr_acc_init());
  run_passing_child("ticks with few turns");
  run_passing_child("many small stacks in one tick");
  CHECK_FALSE(builds_own_kernel({}));
  run_passing_child("zeros on DBCSR's stream");
  run_passing_child("small uploads on DBCSR's streams");
  run_passing_child("small uploads on DBM's streams");
  run_passing_child("ticks as they were asked for", {"CLSTREAM_REPRODUCIBLE=1"});
}

TEST_SUITE_BEGIN("turns");

TEST_CASE("on a GPU of its own, DBCSR gets all that it asks for") {
  run_passing_child("ticks as they were asked for", on_nvidia());
  CHECK(builds_own_kernel(on_nvidia()));
}

TEST_CASE("on a shared GPU, DBCSR's small ticks stay on the host, B stays as it is, and compiles are put off") {
  run_passing_child("another rank", on_nvidia());
}

TEST_SUITE_END();
