// DBCSR's LIBSMM interface: stacks, transposes and norms.
#include <clstream/dbcsr.h>

#include <atomic>

#include "api/hosts.hpp"
#include "offload/dbcsr/turns.hpp"
#include "ops/batch/blocks.hpp"
#include "runtime/summary.hpp"

using namespace clstream::core;

namespace {

constexpr int host_stack_fields = 7;

ElementType type_from_dbcsr(libsmm_acc_data_t type) {
  switch (type) {
    case dbcsr_type_real_4: return {Precision::fp32, 1};
    case dbcsr_type_real_8: return {Precision::fp64, 1};
    case dbcsr_type_complex_4: return {Precision::fp32, 2};
    case dbcsr_type_complex_8: return {Precision::fp64, 2};
  }
  fail(CLSTREAM_INVALID_ARGUMENT, "{} is none of DBCSR's types 1, 3, 5 and 7", static_cast<int>(type));
}

// The device's stack has no shapes, and is in another order than the host's, so a mixed stack comes from the host.
Records records_of(const int* host_stack, const int* device_stack, int count, bool one_shape) {
  if (one_shape) return {.count = count, .index_base = 1, .device = device_stack};
  return {.count = count, .stride = host_stack_fields, .index_base = 1, .host = host_stack};
}

// DBCSR reuses the stack after an event on the one stream, and reads C on the other.
void multiply_between(Stream& stack_stream, Stream& c_stream, const Batch& batch) {
  if (&stack_stream == &c_stream) return multiply(stack_stream, batch);
  stack_stream.wait_for(c_stream.mark());
  multiply(stack_stream, batch);
  try {
    c_stream.wait_for(stack_stream.mark());
  } catch (...) {
    stack_stream.device().lose(current_failure());
  }
}

void report_declined_stack() {
  static std::atomic_flag reported_before;
  try {
    note_declined_stack(last_error());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // A bad setting, or no memory: then there is no summary to add to.
  }
  if (!reported_before.test_and_set())
    say_last_error("declined a stack, which DBCSR now computes on the CPU; later ones are not shown: ");
}

}  // namespace

int libsmm_acc_init() { return reported(__func__, hosts::initialize); }

int libsmm_acc_finalize() { return reported(__func__, hosts::finalize); }

// Weak, because a DBCSR without OpenMP brings its own (see packaging/dbcsr_without_openmp.c).
[[gnu::weak]] c_dbcsr_acc_bool_t libsmm_acc_is_thread_safe() { return 1; }

int libsmm_acc_transpose(const int* offsets, int first, int count, void* data, libsmm_acc_data_t type, int m, int n,
                         int max_kernel_dim, void* stream) {
  // The same rule as libsmm_acc_process applies to B, so the two agree whichever blocks the caller passes here.
  if (count == 0 || m == 0 || n == 0 || m > max_kernel_dim || n > max_kernel_dim) return CLSTREAM_OK;
  return reported(__func__, [&] {
    require(first >= 0 && offsets != nullptr, "the list of offsets is {}, from entry {}", fmt::ptr(offsets), first);
    const auto on = stream_of(stream, data);
    if (!dbcsr::spares_transposes(*on, data))
      transpose_blocks(*on, type_from_dbcsr(type), m, n, data, offsets + first, count);
  });
}

int libsmm_acc_process(const int* host_stack, const int* device_stack, int count, libsmm_acc_data_t type, const void* a,
                       const void* b, void* c, int m, int n, int k, int max_kernel_dim, c_dbcsr_acc_bool_t one_shape,
                       void* stack_stream, void* c_stream) {
  if (count == 0) return CLSTREAM_OK;
  bool is_left_to_host = false;
  const clstream_status status = guarded(__func__, [&] {
    const Batch batch{.type = type_from_dbcsr(type),
                      .shape = {m, n, k},
                      .transposed_up_to = dbcsr::is_untransposed(b) ? Batch::b_never_transposed : max_kernel_dim,
                      .a = a,
                      .b = b,
                      .c = c,
                      .records = records_of(host_stack, device_stack, count, one_shape != 0)};
    const auto stream = stream_of(stack_stream, c);
    is_left_to_host = dbcsr::is_sooner_done_on_host(*stream, batch);
    if (is_left_to_host) return note_declined_stack("too small to wait for a shared GPU");
    multiply_between(*stream, c_stream == stack_stream ? *stream : *stream_of(c_stream, c), batch);
  });
  // DBCSR answers a failure by redoing the stack and adding both results, which is right only if C is untouched.
  if (status == CLSTREAM_DEVICE_LOST) {
    say_last_error();
    std::abort();
  }
  if (status != CLSTREAM_OK) report_declined_stack();
  return is_left_to_host ? CLSTREAM_UNSUPPORTED : status;
}

int c_calculate_norms(const double* data, int count, const int* offsets, const int* sizes, float* norms, void* stream) {
  if (count == 0) return CLSTREAM_OK;
  return reported(__func__, [&] { squared_norms(*stream_of(stream, data), {}, data, offsets, sizes, count, norms); });
}
