// At the ends of memory and of a process's life.
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <thread>

#include "../child.hpp"
#include "../problem.hpp"

namespace {

size_t free_bytes() {
  size_t free = 0;
  size_t total = 0;
  OK(clstream_device_memory(nullptr, &free, &total));
  return free;
}

// Three blocks of 3 x 3 that end at element `last` of one buffer, which is otherwise left untouched.
void multiply_up_to(size_t last) {
  double* memory = nullptr;
  OK(clstream_memory_allocate(nullptr, (last + 1) * sizeof(double), reinterpret_cast<void**>(&memory)));
  std::vector<double> blocks(27);
  for (size_t i = 0; i < blocks.size(); ++i) blocks[i] = static_cast<double>(i);
  double* const first = memory + last - 26;
  const int at = static_cast<int>(last - 26);
  OK(clstream_memory_upload(nullptr, first, blocks.data(), 27 * sizeof(double)));
  // Enough of them for a kernel of their own, and on a GPU to be grouped.
  constexpr int count = 700'000;
  const std::vector<clstream_offsets> entries(count, {at, at + 9, at + 18});
  const std::vector<clstream_task> tasks{{3, 3, 3, at, at + 9, at + 18}, {3, 3, 1, at, at + 9, at + 18}};
  OK(clstream_batch_multiply(nullptr, CLSTREAM_DOUBLE, CLSTREAM_BATCH_B_TRANSPOSED, 3, 3, 3, {1, 0}, memory, memory,
                             memory, entries.data(), count));
  OK(clstream_batch_multiply_mixed(nullptr, CLSTREAM_DOUBLE, CLSTREAM_BATCH_B_TRANSPOSED, {1, 0}, memory, memory,
                                   memory, tasks.data(), 2));
  OK(clstream_blocks_transpose(nullptr, CLSTREAM_DOUBLE, 3, 3, memory, OnDevice(std::vector{at + 18}).get(), 1));
  OK(clstream_memory_fill(nullptr, first, 0, 9 * sizeof(double)));
  OK(clstream_memory_copy(nullptr, first + 9, first + 18, 9 * sizeof(double)));
  std::vector<double> expected(27);
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      double sum = blocks[18 + 3 * j + i] + blocks[i] * blocks[9 + j];
      for (int l = 0; l < 3; ++l) sum += (count + 1) * blocks[3 * l + i] * blocks[9 + 3 * l + j];
      expected[9 + 3 * i + j] = expected[18 + 3 * i + j] = sum;
    }
  }
  OK(clstream_memory_download(nullptr, blocks.data(), first, 27 * sizeof(double)));
  CHECK(blocks == expected);
  OK(clstream_memory_free(memory));
}

}  // namespace

CHILD_CASE("running out of memory") {
  const size_t all = free_bytes();
  const Problem problem({CLSTREAM_DOUBLE, {3, 4}, {2}, {5}, 20000});
  const TestStream live;
  solve_and_check(problem);
  queue_problem(live, problem, Operands(problem));
  REQUIRE(free_bytes() < all - 500'000);
  void* pointer = nullptr;
  OK(clstream_memory_allocate(nullptr, all - 1000, &pointer));
  void* more = nullptr;
  check_failure(clstream_memory_allocate(nullptr, 2000, &more), CLSTREAM_OUT_OF_MEMORY, {"2000 bytes"});
  const auto* const operand = static_cast<double*>(pointer);
  check_failure(clstream_batch_multiply_mixed(live, CLSTREAM_DOUBLE, 0, {1, 0}, operand, operand, pointer,
                                              problem.tasks.data(), 100),
                CLSTREAM_OUT_OF_MEMORY, {"cannot allocate"});
  OK(clstream_memory_free(pointer));
  solve_and_check(problem);
}

CHILD_CASE("leaving from a thread while others work") {
  const SlowWork work;
  const std::jthread busy([&] {
    const TestStream stream;
    while (true) {
      work.queue(stream);
      clstream_stream_sync(stream);
    }
  });
  std::jthread([&] {
    const TestStream stream;
    const OnDevice memory(Bytes(100));
    OK(clstream_memory_fill(stream, memory.get(), 1, 100));
    std::exit(42);
  }).join();
}

CHILD_CASE("forking") {
  const OnDevice memory(Bytes(100, 5));
  void* pinned = nullptr;
  OK(clstream_pinned_allocate(nullptr, 100, &pinned));
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    const bool refused = clstream_memory_download(nullptr, pinned, memory.get(), 100) == CLSTREAM_DEVICE_LOST &&
                         occurrences(clstream_last_error(), "forked") == 1;
    _exit(refused && clstream_pinned_free(pinned) == 0 && clstream_memory_free(memory.get()) == 0 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(memory.read() == Bytes(100, 5));
}

TEST_SUITE_BEGIN("limits");

TEST_CASE("out of memory, the pools are emptied first, and the library stays usable") {
  run_passing_child("running out of memory", posing_as("small_gpu"));
}

TEST_CASE("exit in a thread ends the process") {
  CHECK(run_child("leaving from a thread while others work").exit_code == 42);
}

TEST_CASE("a forked process gets an error and does not hang") { run_passing_child("forking"); }

TEST_SUITE_END();

TEST_SUITE_BEGIN("large");

TEST_CASE("a buffer of 5 GiB works up to its end") { multiply_up_to((size_t{5} << 30) / sizeof(double) - 1); }

TEST_SUITE_END();

// It needs a device with a buffer of 16 GiB, so it runs only by name: --test-suite=huge --no-skip
TEST_CASE("offsets work up to the largest int" * doctest::test_suite("huge") * doctest::skip()) {
  multiply_up_to(size_t{INT_MAX} + 8);
}
