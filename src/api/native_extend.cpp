// extend.h: what libraries on top of ours need.
#include "api/handles.hpp"
#include "base/log.hpp"
#include "base/rows.hpp"
#include "programs/background.hpp"
#include "programs/cache.hpp"
#include "runtime/pinned.hpp"
#include "runtime/reclaim.hpp"
#include "runtime/summary.hpp"

// After opencl.hpp has chosen the version of the OpenCL headers.
#include <clstream/extend.h>

using namespace clstream::core;

namespace {

std::shared_ptr<Stream> stream_on(clstream_device* device, clstream_stream* stream) {
  Device& expected = device_of(device);
  auto found = stream != nullptr ? stream_of(stream) : default_stream(expected);
  require(&found->device() == &expected, "the stream is on device {}, and not on device {}", found->device().index(),
          expected.index());
  return found;
}

std::string key_of_note(clstream_device* device, const char* note) {
  require(note != nullptr, "the note is null");
  return cache_key(device_of(device).hardware(), {"note", note});
}

}  // namespace

clstream_status clstream_opencl_device(clstream_device* device, cl_device_id* out_device, cl_context* out_context) {
  return guarded(__func__, [&] {
    cl_device_id& handle = result(out_device);
    result(out_context) = device_of(device).context()();
    handle = device_of(device).hardware().handle();
  });
}

clstream_status clstream_opencl_queue(clstream_device* device, clstream_stream* stream, cl_command_queue* out_queue) {
  return guarded(__func__, [&] { result(out_queue) = stream_on(device, stream)->lend_queue()(); });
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

int clstream_is_device_pointer(const void* pointer) { return is_device_address(pointer) ? 1 : 0; }

int clstream_is_pinned_pointer(const void* pointer) {
  return !is_forked() && pointer != nullptr && !is_device_address(pointer) &&
                 check_host_range(pointer, 0, "the pointer")
             ? 1
             : 0;
}

int clstream_pieces_overlap(const void* one, size_t one_width, size_t one_pitch, size_t one_count, const void* other,
                            size_t other_width, size_t other_pitch, size_t other_count) {
  const Rows first{one, one_width, std::max(one_pitch, one_width), one_count};
  const Rows second{other, other_width, std::max(other_pitch, other_width), other_count};
  return first.bytes() > 0 && second.bytes() > 0 && first.overlap(second) ? 1 : 0;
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

clstream_status clstream_cache_add_note(clstream_device* device, const char* note) {
  return guarded(__func__, [&] {
    const std::string key = key_of_note(device, note);
    if (!cache_load(key)) cache_store(key, "");
  });
}

clstream_status clstream_cache_has_note(clstream_device* device, const char* note, int* out_found) {
  return guarded(__func__,
                 [&] { produce(out_found, [&] { return cache_load(key_of_note(device, note)).has_value(); }); });
}

clstream_status clstream_report_error(clstream_status status, const char* message) {
  set_last_error(message != nullptr ? message : "");
  return status;
}

clstream_status clstream_report_work(const char* what, const char* how, double flops, double seconds) {
  return guarded(__func__, [&] {
    require(what != nullptr && how != nullptr, "a description is null");
    require(seconds >= 0 && seconds < 1e9, "a call cannot have taken {} seconds", seconds);
    note_work(what, how, 1, flops);
    note_time(what, how, flops, seconds);
    add_host_work_to_timeline({.name = what, .category = "call", .shape = how, .flops = flops},
                              std::chrono::duration<double>(seconds));
  });
}

clstream_status clstream_report_begin(clstream_device* device, clstream_stream* stream) {
  return guarded(__func__, [&] { begin_operation(stream_on(device, stream)); });
}

clstream_status clstream_report_end(const char* what, const char* how, double flops) {
  return guarded(__func__, [&] {
    if (what == nullptr) return abandon_operation();
    end_operation(what, how != nullptr ? how : "", flops);
  });
}

clstream_status clstream_report_wanted(int* out_wanted) {
  return guarded(__func__, [&] { produce(out_wanted, [] { return wants(Detail::summary) || has_timeline(); }); });
}

clstream_status clstream_setting_gemm_split(double* out_share) {
  return guarded(__func__, [&] { result(out_share) = settings().gemm_split.value_or(-1); });
}

clstream_status clstream_setting_specialize(const char** out_choice) {
  return guarded(__func__,
                 [&] { result(out_choice) = settings().specialize.empty() ? "auto" : settings().specialize.c_str(); });
}
