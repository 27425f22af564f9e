// At the ends of memory and of a process's life.
#include <unistd.h>

#include <thread>

#include "child.hpp"
#include "problem.hpp"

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

TEST_SUITE_BEGIN("limits");

TEST_IN_CHILD("out of memory, the pools are emptied first, and the library stays usable", posing_as("small_gpu")) {
  const size_t all = free_on_device();
  const Problem problem({CLSTREAM_DOUBLE, {3, 4}, {2}, {5}, 20000});
  const TestStream live;
  solve_and_check(problem);
  queue_problem(live, problem, Operands(problem));
  REQUIRE(free_on_device() < all - 500'000);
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

TEST_CASE("exit in a thread ends the process") {
  CHECK(run_child("leaving from a thread while others work").exit_code == 42);
}

TEST_IN_CHILD("a forked process gets an error and does not hang", {}) {
  const OnDevice memory(Bytes(100, 5));
  void* pinned = nullptr;
  OK(clstream_pinned_allocate(nullptr, 100, &pinned));
  const auto download_and_free = [&] {
    const bool refused = clstream_memory_download(nullptr, pinned, memory.get(), 100) == CLSTREAM_DEVICE_LOST &&
                         occurrences(clstream_last_error(), "forked") == 1;
    _exit(refused && clstream_pinned_free(pinned) == 0 && clstream_memory_free(memory.get()) == 0 ? 0 : 1);
  };
  CHECK(status_of_fork(download_and_free) == 0);
  CHECK(memory.read() == Bytes(100, 5));
}

TEST_SUITE_END();
