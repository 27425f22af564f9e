// extend.h: what libraries on top of ours need.
#include "api/handles.hpp"
#include "programs/background.hpp"
#include "runtime/pool.hpp"

// After opencl.hpp has chosen the version of the OpenCL headers.
#include <clstream/extend.h>

using namespace clstream::core;

clstream_status clstream_opencl_device(clstream_device* device, cl_device_id* out_device, cl_context* out_context) {
  return guarded(__func__, [&] {
    cl_device_id& handle = result(out_device);
    result(out_context) = device_of(device).context()();
    handle = device_of(device).hardware().handle();
  });
}

clstream_status clstream_opencl_queue(clstream_device* device, clstream_stream* stream, cl_command_queue* out_queue) {
  return guarded(__func__, [&] { result(out_queue) = stream_on(device_of(device), stream)->lend_queue()(); });
}

clstream_status clstream_opencl_buffer(const void* pointer, size_t bytes, clstream_device** out_device,
                                       cl_mem* out_buffer, size_t* out_offset_bytes) {
  return guarded(__func__, [&] {
    const Region region = locate(pointer, bytes, "the pointer");
    if (out_device != nullptr) *out_device = handle_of(region.allocation->device());
    if (out_buffer != nullptr) *out_buffer = region.buffer()();
    if (out_offset_bytes != nullptr) *out_offset_bytes = region.offset;
  });
}

int clstream_is_pinned_pointer(const void* pointer) {
  if (is_forked() || pointer == nullptr || is_device_address(pointer)) return 0;
  return check_host_range(pointer, 0, "the pointer") ? 1 : 0;
}

clstream_status clstream_on_memory_shortage(void (*release)()) {
  return guarded(__func__, [&] {
    require(release != nullptr, "the function is null");
    add_reclaimer(release);
  });
}

clstream_status clstream_compiler_queue(void (*work)(void*), void* data) {
  return guarded(__func__, [&] {
    require(work != nullptr, "the function is null");
    in_background([=] { work(data); });
  });
}

clstream_status clstream_report_error(clstream_status status, const char* message) {
  set_last_error(message != nullptr ? message : "");
  return status;
}

clstream_status clstream_report_work(const char* what, const char* how, double flops, double seconds) {
  return guarded(__func__, [&] {
    require(what != nullptr && how != nullptr, "a description is null");
    require(seconds >= 0 && seconds < 1e9, "a call cannot have taken {} seconds", seconds);
    report_host_call(what, how, flops, seconds);
  });
}

clstream_status clstream_report_begin(clstream_device* device, clstream_stream* stream) {
  return guarded(__func__, [&] { begin_operation(*stream_on(device_of(device), stream)); });
}

clstream_status clstream_report_end(const char* what, const char* how, double flops) {
  return guarded(__func__, [&] {
    if (what == nullptr) return abandon_operation();
    end_operation(what, how != nullptr ? how : "", flops);
  });
}

clstream_status clstream_report_wanted(int* out_wanted) {
  return guarded(__func__, [&] { produce(out_wanted, has_report); });
}
