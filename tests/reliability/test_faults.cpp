// Every driver call, command and allocation of a small job fails in turn.
#include <algorithm>
#include <cstring>

#include "child.hpp"
#include "support.hpp"
#include "sweep.hpp"

namespace {

// A failed call must have changed nothing, unless the device is lost. So the job repeats it, and must still end right.
class SmallJob : Immovable {
public:
  Verdict run() {
    if (!set_up() || !compute()) return error_;
    // Each element of C is 2, plus two products of threes and threes, and then doubled.
    const bool right = std::all_of(pinned(), pinned() + 4, [](double x) { return x == 2 * (2 + 2 * 18); });
    return right && ends_ == std::array<char, 2>{7, 7} ? Verdict::right : Verdict::wrong_result;
  }

  ~SmallJob() {
    clstream_pinned_free(pinned_);
    clstream_memory_free(memory_);
    clstream_event_destroy(event_);
    for (clstream_stream* stream : streams_) clstream_stream_destroy(stream);
  }

private:
  static constexpr size_t fill_bytes = 70001;

  template <class Function, class... Arguments>
  bool step(Function function, Arguments... arguments) {
    clstream_status status = function(arguments...);
    if (status != CLSTREAM_OK && status != CLSTREAM_DEVICE_LOST) status = function(arguments...);
    if (status == CLSTREAM_OK) return true;
    // Only a driver that fails while it is being listed, or a lost device, may fail a call twice.
    const bool lasting = status == CLSTREAM_DEVICE_LOST || status == CLSTREAM_NO_DEVICE;
    error_ = lasting && std::strstr(clstream_last_error(), "OpenCL") != nullptr ? Verdict::clear_error
                                                                                : Verdict::unclear_error;
    if (error_ == Verdict::unclear_error) std::puts(clstream_last_error());
    return false;
  }

  bool set_up() {
    const char* source = "kernel void twice(global double* x, long x_offset) { x[x_offset + get_global_id(0)] *= 2; }";
    clstream_program* program = nullptr;
    return step(clstream_stream_create, nullptr, "", 0, streams_.data()) &&
           step(clstream_stream_create, nullptr, "", 0, &streams_[1]) && step(clstream_event_create, &event_) &&
           step(clstream_memory_allocate, nullptr, 100 + fill_bytes, &memory_) &&
           step(clstream_pinned_allocate, nullptr, 8 * sizeof(double), &pinned_) &&
           step(clstream_program_from_source, nullptr, source, nullptr, nullptr, &program) &&
           step(clstream_program_kernel, program, "twice", &kernel_);
  }

  bool compute() {
    const auto [first, second] = streams_;
    auto* const a = static_cast<double*>(memory_);
    double* const c = a + 5;
    char* const filled = static_cast<char*>(memory_) + 99;
    const std::array twos{2.0, 2.0, 2.0, 2.0};
    const clstream_task task{2, 2, 2, 0, 0, 0};
    const clstream_offsets entry{0, 0, 0};
    const clstream_argument argument = clstream_argument_pointer(c);
    const clstream_scalar one{1, 0};
    std::fill_n(pinned(), 4, 3.0);
    return step(clstream_memory_upload, first, a, pinned_, sizeof twos) &&
           step(clstream_memory_upload, first, c - 1, twos.data(), sizeof twos) &&
           step(clstream_memory_copy, first, c, c - 1, sizeof twos) &&
           step(clstream_memory_fill, first, filled, 7, fill_bytes) &&
           step(clstream_batch_multiply, first, CLSTREAM_DOUBLE, 0, 2, 2, 2, one, a, a, c, &entry, 1) &&
           step(clstream_event_record, event_, first) && step(clstream_stream_wait, second, event_) &&
           step(clstream_batch_multiply_mixed, second, CLSTREAM_DOUBLE, 0, one, a, a, c, &task, 1) &&
           step(clstream_kernel_launch, second, kernel_, clstream_grid{{4}, {}}, &argument, 1) &&
           step(clstream_memory_download, second, pinned_, c, sizeof twos) &&
           step(clstream_event_record, event_, second) && step(clstream_event_sync, event_) && take_result() &&
           step(clstream_memory_download, first, ends_.data(), filled, 1) &&
           step(clstream_memory_download, first, &ends_[1], filled + fill_bytes - 1, 1);
  }

  // The event alone vouches for the result, so a later error does not excuse a wrong one.
  bool take_result() {
    error_ = Verdict::wrong_result;
    return pinned()[0] == 2 * (2 + 2 * 18);
  }

  [[nodiscard]] double* pinned() const { return static_cast<double*>(pinned_); }

  std::array<clstream_stream*, 2> streams_{};
  clstream_event* event_ = nullptr;
  clstream_kernel* kernel_ = nullptr;
  void* memory_ = nullptr;
  void* pinned_ = nullptr;
  std::array<char, 2> ends_{};
  Verdict error_ = Verdict::unclear_error;
};

Verdict small_job() { return SmallJob().run(); }

}  // namespace

CHILD_CASE("failing each call") {
  const SweepTally tally = sweep(layer::Fault::call, small_job);
  CHECK(tally.right > 50);
  CHECK(tally.clear_errors > 20);
}

CHILD_CASE("failing each command") { CHECK(sweep(layer::Fault::command, small_job).clear_errors > 10); }

TEST_SUITE_BEGIN("faults");

TEST_CASE("any driver call may fail") {
  for (const char* pose : {"cpu", "gpu"}) run_passing_child("failing each call", posing_as(pose));
}

TEST_CASE("a command that ends in error is never reported as done") {
  for (const char* pose : {"cpu", "gpu"}) run_passing_child("failing each command", posing_as(pose));
}

TEST_IN_CHILD("a buffer that fails at its first use is replaced", posing_as("gpu")) {
  const SweepTally tally = sweep(layer::Fault::backing, small_job);
  CHECK(tally.right > 5);
  CHECK(tally.clear_errors == 0);
}

TEST_SUITE_END();

TEST_CASE("any driver call may fail while kernels are compiled, self-tested and traced" *
          doctest::test_suite("cold_faults")) {
  const TemporaryFolder folder;
  const std::string timeline = folder.path() / "trace.json";
  run_passing_child("failing each call", posing_as("gpu", {"CLSTREAM_CACHE_DIR=off", "CLSTREAM_TRACE=" + timeline}));
}
