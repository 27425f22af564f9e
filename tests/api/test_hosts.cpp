// The entry points of DBCSR and CP2K, called as those hosts call them.
#define CLSTREAM_DECLARE_DBM
#include <clstream/cp2k.h>
#include <clstream/dbcsr.h>
#include <libxstream/libxstream.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstring>

#include "child.hpp"
#include "dbcsr_calls.hpp"

namespace {

void process_as_dbcsr(const Recipe& recipe, bool separate_c_stream = false) {
  const Problem problem(recipe);
  const Operands operands(problem);
  const TestStream stream;
  const TestStream other_stream;
  clstream_stream* c_stream = separate_c_stream ? other_stream : stream;
  transpose_b(problem, operands, stream);
  OK(process_stack(problem, operands, stream, c_stream));
  problem.check_result(operands.c.read(c_stream));
}

void launch_as_dbm(const Recipe& recipe) {
  const Problem problem(recipe);
  const Operands operands(problem);
  offloadStream_t stream = nullptr;
  offloadStreamCreate(&stream);
  auto host_tasks = problem.tasks;
  const OnDevice device_tasks(problem.tasks, 5);
  const auto doubles = [](const auto& array) { return reinterpret_cast<double*>(array.get()); };
  dbm_multiply_gpu_launch_kernel(stream, recipe.alpha.real(), recipe.count, host_tasks.data(), device_tasks.get(),
                                 doubles(operands.a), doubles(operands.b), doubles(operands.c));
  std::ranges::fill(host_tasks, clstream_task{});
  offloadStreamDestroy(stream);
  CHECK(offloadGetLastError() == offloadSuccess);
  Bytes result(problem.c.size() * sizeof(double));
  offloadMemcpyDtoH(result.data(), operands.c.get(), result.size());
  problem.check_result(result);
}

}  // namespace

CHILD_CASE("DBCSR stacks around the limit for transposing B") {
  for (const auto& [m, n, k] : {std::array{20, 20, 100}, {20, 100, 20}, {100, 20, 20}, {3, 80, 80}}) {
    process_as_dbcsr({CLSTREAM_DOUBLE, {m}, {n}, {k}, 20});
  }
}

CHILD_CASE("a stack of three") { process_as_dbcsr({CLSTREAM_DOUBLE, {3}, {3}, {3}, 3}); }

CHILD_CASE("a pure DBM batch") {
  launch_as_dbm({CLSTREAM_DOUBLE, {4}, {5}, {6}, 30'000, Order::shuffled, INT_MAX, 0.75});
}

CHILD_CASE("declined stacks") {
  const std::vector ones(4, 1.0);
  const OnDevice data(ones);
  const OnDevice stack(std::vector{1, 1, 1});
  const auto process = [&](int type, const void* a, int m) {
    return libsmm_acc_process(nullptr, stack.get(), 1, static_cast<libsmm_acc_data_t>(type), a, data.get(), data.get(),
                              m, 2, 2, max_kernel_dim, 1, nullptr, nullptr);
  };
  CHECK(process(dbcsr_type_real_8, ones.data(), 2) < 0);
  CHECK(process(dbcsr_type_real_8, data.get(), 0) < 0);
  CHECK(process(2, data.get(), 2) < 0);
  CHECK(data.read() == ones);
}

CHILD_CASE("a CP2K call that fails") {
  std::signal(SIGABRT, SIG_DFL);
  offloadMemset(OnDevice(Bytes(10)).get(), 0, 11);
}

TEST_SUITE_BEGIN("hosts");

TEST_CASE("DBCSR's B is transposed exactly when k and n are at most 80") {
  for (const std::string specialize : {"always", "never"}) {
    run_passing_child("DBCSR stacks around*", {"CLSTREAM_SPECIALIZE=" + specialize});
  }
}

TEST_CASE("DBCSR's pure and mixed stacks are served in all four types") {
  for (const clstream_type type : all_types) {
    process_as_dbcsr({type, {5}, {13}, {7}, 300, Order::short_runs});
    process_as_dbcsr({type, {1, 7, 90}, {4, 80, 81}, {5, 81, 80}, 70}, true);
  }
}

TEST_CASE("a declined stack is negative and leaves C alone, and the first is reported") {
  const std::string output = run_passing_child("declined stacks");
  CHECK(occurrences(output, "declined a stack") == 1);
  check_mentions(output, {"not a device pointer"});
  OK(libsmm_acc_process(nullptr, nullptr, 0, dbcsr_type_real_8, nullptr, nullptr, nullptr, 0, 0, 0, 80, 1, nullptr,
                        nullptr));
}

TEST_CASE("DBCSR's life cycle, memory, streams and events") {
  OK(c_dbcsr_acc_set_active_device(0));
  CHECK(c_dbcsr_acc_set_active_device(99) < 0);
  OK(c_dbcsr_acc_init());
  OK(libsmm_acc_init());
  OK(c_dbcsr_acc_init());
  int least = 0;
  OK(c_dbcsr_acc_stream_priority_range(&least, nullptr));
  void* stream = nullptr;
  void* event = nullptr;
  void* device = nullptr;
  void* view = nullptr;
  void* host = nullptr;
  OK(c_dbcsr_acc_stream_create(&stream, nullptr, least));
  OK(c_dbcsr_acc_event_create(&event));
  OK(c_dbcsr_acc_dev_mem_allocate(&device, 12));
  OK(c_dbcsr_acc_host_mem_allocate(&host, 13, nullptr));
  OK(c_dbcsr_acc_dev_mem_set_ptr(&view, device, 8));
  std::memcpy(host, "abcdefghijkl", 13);
  OK(c_dbcsr_acc_memcpy_h2d(host, device, 12, stream));
  OK(c_dbcsr_acc_memcpy_d2d(nullptr, device, 0, stream));
  OK(c_dbcsr_acc_memcpy_d2d(device, view, 3, nullptr));
  OK(c_dbcsr_acc_opencl_memset(device, '-', 1, 2, stream));
  OK(c_dbcsr_acc_memset_zero(view, 3, 1, stream));
  CHECK(c_dbcsr_acc_memset_zero(view, 3, 2, stream) < 0);
  OK(c_dbcsr_acc_memcpy_d2h(device, host, 12, stream));
  OK(c_dbcsr_acc_event_record(event, stream));
  OK(c_dbcsr_acc_stream_wait_event(stream, event));
  OK(c_dbcsr_acc_event_synchronize(event));
  CHECK(std::string(static_cast<char*>(host)) == "a--defghabc");
  OK(c_dbcsr_acc_event_destroy(event));
  OK(c_dbcsr_acc_stream_destroy(stream));
  OK(libsmm_acc_finalize());
  OK(c_dbcsr_acc_finalize());
  OK(c_dbcsr_acc_dev_mem_deallocate(device));  // CP2K frees after DBCSR has finalized
  OK(c_dbcsr_acc_host_mem_deallocate(host, nullptr));
}

TEST_CASE("DBCSR's norms have no root") {
  const OnDevice norms(std::vector(2, 0.0F));
  OK(c_calculate_norms(OnDevice(std::vector{1.0, 3.0, -4.0}).get(), 2, OnDevice(std::vector{1, 0}).get(),
                       OnDevice(std::vector{2, 1}).get(), norms.get(), nullptr));
  CHECK(norms.read() == std::vector{25.0F, 1.0F});
}

TEST_CASE("DBM batches are right, and a pure one runs a fixed-shape kernel") {
  launch_as_dbm({CLSTREAM_DOUBLE, {1, 5, 13}, {4, 128}, {5, 13, 100}, 200, Order::shuffled, INT_MAX, -2});
  check_mentions(run_passing_child("a pure DBM batch", {"CLSTREAM_VERBOSE=2", "CLSTREAM_SPECIALIZE=always"}),
                 {"-DM=4 -DN=5 -DK=6"});
}

TEST_CASE("CP2K grows a shard of C with interior pointers") {
  OK(libxstream_init());
  OK(libxstream_device_set_active(0));
  offloadStream_t stream = nullptr;
  offloadEvent_t event = nullptr;
  void* small = nullptr;
  void* large = nullptr;
  void* host = nullptr;
  offloadStreamCreate(&stream);
  offloadEventCreate(&event);
  offloadMallocHost(&host, 7);
  offloadMalloc(&small, 4);
  offloadMalloc(&large, 6);
  std::memcpy(host, "abcdef", 7);
  offloadMemcpyAsyncDtoD(nullptr, nullptr, 0, stream);
  offloadMemcpyAsyncHtoD(small, host, 4, stream);
  offloadMemcpyAsyncDtoD(large, small, 4, stream);
  offloadFree(small);
  offloadMemsetAsync(static_cast<char*>(large) + 4, '.', 2, stream);
  offloadMemcpyAsyncDtoH(host, large, 6, stream);
  offloadEventRecord(event, stream);
  offloadEventSynchronize(event);
  CHECK(offloadEventQuery(event));
  CHECK(std::string(static_cast<char*>(host)) == "abcd..");
  offloadEventDestroy(event);
  offloadStreamDestroy(stream);
  offloadFree(large);
  offloadFreeHost(host);
}

TEST_CASE("a CP2K call without a status stops the program with the cause") {
  const Outcome outcome = run_child("a CP2K call that fails");
  CHECK(outcome.exit_code == 128 + SIGABRT);
  check_mentions(outcome.output, {"offloadMemset", "11 bytes"});
}

TEST_SUITE_END();
