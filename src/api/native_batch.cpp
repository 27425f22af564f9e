// clstream.h: batches and blocks.
#include "api/handles.hpp"
#include "ops/batch/batch.hpp"
#include "ops/batch/blocks.hpp"
#include "ops/batch/choice.hpp"
#include "programs/background.hpp"

using namespace clstream::core;

namespace {

template <class Entry>
Batch batch_of(clstream_type type, int flags, clstream_scalar alpha, const void* a, const void* b, void* c,
               const Entry* entries, int count) {
  require((flags & ~(CLSTREAM_BATCH_B_TRANSPOSED | CLSTREAM_BATCH_ONE_BASED)) == 0,
          "the flags {:#x} hold bits that are no CLSTREAM_BATCH_ value", flags);
  const bool transposed = (flags & CLSTREAM_BATCH_B_TRANSPOSED) != 0;
  return {.type = element_type(type),
          .alpha = alpha,
          .shape = {},
          .transposed_up_to = transposed ? Batch::b_always_transposed : Batch::b_never_transposed,
          .a = a,
          .b = b,
          .c = c,
          .records = {.count = count,
                      .stride = sizeof(Entry) / sizeof(int),
                      .index_base = (flags & CLSTREAM_BATCH_ONE_BASED) != 0 ? 1 : 0,
                      .host = reinterpret_cast<const int*>(entries)}};
}

Batch of_one_shape(Batch batch, Shape shape) {
  batch.shape = shape;
  if (is_device_address(batch.records.host)) std::swap(batch.records.host, batch.records.device);
  return batch;
}

Batch within(Batch batch, const size_t* sizes) {
  require(sizes != nullptr, "the sizes are null");
  batch.sizes = sizes;
  return batch;
}

void run_batch(clstream_stream* stream, const Batch& batch) {
  if (batch.records.count != 0) multiply(*stream_of(stream, batch.c), batch);
}

}  // namespace

clstream_status clstream_batch_multiply(clstream_stream* stream, clstream_type type, int flags, int m, int n, int k,
                                        clstream_scalar alpha, const void* a, const void* b, void* c,
                                        const clstream_offsets* entries, int count) {
  return guarded(__func__, [&] {
    run_batch(stream, of_one_shape(batch_of(type, flags, alpha, a, b, c, entries, count), {m, n, k}));
  });
}

clstream_status clstream_batch_multiply_mixed(clstream_stream* stream, clstream_type type, int flags,
                                              clstream_scalar alpha, const void* a, const void* b, void* c,
                                              const clstream_task* tasks, int count) {
  return guarded(__func__, [&] { run_batch(stream, batch_of(type, flags, alpha, a, b, c, tasks, count)); });
}

clstream_status clstream_batch_multiply_within(clstream_stream* stream, clstream_type type, int flags, int m, int n,
                                               int k, clstream_scalar alpha, const void* a, const void* b, void* c,
                                               const clstream_offsets* entries, int count, const size_t sizes[3]) {
  return guarded(__func__, [&] {
    run_batch(stream, within(of_one_shape(batch_of(type, flags, alpha, a, b, c, entries, count), {m, n, k}), sizes));
  });
}

clstream_status clstream_batch_multiply_mixed_within(clstream_stream* stream, clstream_type type, int flags,
                                                     clstream_scalar alpha, const void* a, const void* b, void* c,
                                                     const clstream_task* tasks, int count, const size_t sizes[3]) {
  return guarded(__func__,
                 [&] { run_batch(stream, within(batch_of(type, flags, alpha, a, b, c, tasks, count), sizes)); });
}

clstream_status clstream_batch_family(clstream_device* device, clstream_type type, const char** out_name) {
  return guarded(__func__, [&] { result(out_name) = family_for(device_of(device), element_type(type)).name; });
}

clstream_status clstream_compiler_sync() { return guarded(__func__, wait_for_background); }

clstream_status clstream_blocks_transpose(clstream_stream* stream, clstream_type type, int m, int n, void* data,
                                          const int* offsets, int count) {
  return guarded(__func__, [&] {
    if (count != 0) transpose_blocks(*stream_of(stream, data), element_type(type), m, n, data, offsets, count);
  });
}

clstream_status clstream_blocks_squared_norms(clstream_stream* stream, clstream_type type, const void* data,
                                              const int* offsets, const int* sizes, int count, float* out_norms) {
  return guarded(__func__, [&] {
    if (count != 0) squared_norms(*stream_of(stream, data), element_type(type), data, offsets, sizes, count, out_norms);
  });
}
