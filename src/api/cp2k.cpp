// CP2K's offload interface, and the kernel entry of its DBM library.
#define CLSTREAM_DECLARE_DBM
#include <clstream/cp2k.h>

#include "api/hosts.hpp"
#include "offload/dbcsr/turns.hpp"
#include "ops/batch/batch.hpp"

using namespace clstream::core;

const char* offloadGetErrorName(offloadError_t error) {
  const bool ours = error <= CLSTREAM_OK && error >= CLSTREAM_INTERNAL_ERROR;
  return ours ? clstream_status_name(static_cast<clstream_status>(error)) : "";
}

offloadError_t offloadGetLastError() {
  return reported(__func__, [] {
    if (!visible_devices().empty()) default_device().require_alive();
  });
}

void offloadDeviceSynchronize() { or_abort(__func__, hosts::sync_device); }

void offloadMalloc(void** pointer, size_t bytes) { or_abort(__func__, hosts::allocate_device, pointer, bytes); }

void offloadFree(void* pointer) { or_abort(__func__, free_memory, pointer); }

void offloadMallocHost(void** pointer, size_t bytes) {
  or_abort(__func__, hosts::allocate_host, pointer, bytes, nullptr);
}

void offloadFreeHost(void* pointer) { or_abort(__func__, free_pinned, pointer); }

void offloadMemcpyAsyncHtoD(void* to_device, const void* from_host, size_t bytes, offloadStream_t stream) {
  or_abort(__func__, hosts::upload, stream, to_device, from_host, bytes);
}

void offloadMemcpyAsyncDtoH(void* to_host, const void* from_device, size_t bytes, offloadStream_t stream) {
  or_abort(__func__, hosts::download, stream, to_host, from_device, bytes);
}

void offloadMemcpyAsyncDtoD(void* to_device, const void* from_device, size_t bytes, offloadStream_t stream) {
  or_abort(__func__, hosts::copy, stream, to_device, from_device, bytes);
}

void offloadMemsetAsync(void* pointer, int value, size_t bytes, offloadStream_t stream) {
  or_abort(__func__, hosts::fill, stream, pointer, 0, value, bytes);
}

void offloadMemcpyHtoD(void* to_device, const void* from_host, size_t bytes) {
  or_abort(__func__, hosts::upload, nullptr, to_device, from_host, bytes);
}

void offloadMemcpyDtoH(void* to_host, const void* from_device, size_t bytes) {
  or_abort(__func__, hosts::download, nullptr, to_host, from_device, bytes);
}

void offloadMemset(void* pointer, int value, size_t bytes) {
  or_abort(__func__, hosts::fill, nullptr, pointer, 0, value, bytes);
}

void offloadMemcpyToSymbol(const void* symbol, const void* from_host, size_t bytes) {
  or_abort(__func__, [&] { hosts::upload(nullptr, const_cast<void*>(symbol), from_host, bytes); });
}

void offloadEnsureMallocHeapSize(size_t /*bytes*/) {}

void offloadStreamCreate(offloadStream_t* stream) {
  or_abort(__func__, hosts::create_named_stream, stream, dbcsr::dbm_stream_name, Priority::normal);
}

void offloadStreamDestroy(offloadStream_t stream) { or_abort(__func__, destroy_stream, stream); }

void offloadStreamSynchronize(offloadStream_t stream) { or_abort(__func__, hosts::sync_stream, stream); }

void offloadStreamWaitEvent(offloadStream_t stream, offloadEvent_t event) {
  or_abort(__func__, hosts::wait_for, stream, event);
}

void offloadEventCreate(offloadEvent_t* event) {
  or_abort(__func__, [&] { produce(event, create_event); });
}

void offloadEventDestroy(offloadEvent_t event) { or_abort(__func__, destroy_event, event); }

void offloadEventRecord(offloadEvent_t event, offloadStream_t stream) {
  or_abort(__func__, record_event, event, stream);
}

bool offloadEventQuery(offloadEvent_t event) {
  bool done = false;
  or_abort(__func__, [&] { done = event_of(event)->marker().reached(); });
  return done;
}

void offloadEventSynchronize(offloadEvent_t event) { or_abort(__func__, sync_event, event); }

void dbm_multiply_gpu_launch_kernel(offloadStream_t stream, double alpha, int count, const clstream_task* host_tasks,
                                    const clstream_task* device_tasks, const double* a, const double* b, double* c) {
  if (count == 0) return;
  or_abort(__func__, [&] {
    multiply(*stream_of(stream, c), {.type = {},
                                     .alpha = {alpha, 0},
                                     .shape = {},
                                     .transposed_up_to = Batch::b_always_transposed,
                                     .a = a,
                                     .b = b,
                                     .c = c,
                                     .records = {.count = count,
                                                 .stride = sizeof(clstream_task) / sizeof(int),
                                                 .host = reinterpret_cast<const int*>(host_tasks),
                                                 .device = reinterpret_cast<const int*>(device_tasks)}});
  });
}
