// clstream.h: errors, devices, streams, events and memory.
#include "api/handles.hpp"
#include "base/settings.hpp"
#include "ops/fill.hpp"
#include "ops/pitched_copy.hpp"
#include "runtime/transfer.hpp"

using namespace clstream::core;

namespace {

StreamKind kind_in(int flags) {
  constexpr int both = CLSTREAM_STREAM_LOW_PRIORITY | CLSTREAM_STREAM_HIGH_PRIORITY;
  require((flags & ~(both | CLSTREAM_STREAM_TIMED)) == 0,
          "the flags {:#x} hold bits that are no CLSTREAM_STREAM_ value", flags);
  require((flags & both) != both, "a stream cannot have both low and high priority");
  StreamKind kind{.timed = (flags & CLSTREAM_STREAM_TIMED) != 0};
  if ((flags & CLSTREAM_STREAM_HIGH_PRIORITY) != 0) kind.priority = Priority::high;
  if ((flags & CLSTREAM_STREAM_LOW_PRIORITY) != 0) kind.priority = Priority::low;
  return kind;
}

}  // namespace

const char* clstream_last_error() { return last_error(); }

const char* clstream_status_name(clstream_status status) {
  switch (status) {
    case CLSTREAM_OK: return "CLSTREAM_OK";
    case CLSTREAM_INVALID_ARGUMENT: return "CLSTREAM_INVALID_ARGUMENT";
    case CLSTREAM_INVALID_SETTING: return "CLSTREAM_INVALID_SETTING";
    case CLSTREAM_NO_DEVICE: return "CLSTREAM_NO_DEVICE";
    case CLSTREAM_UNSUPPORTED: return "CLSTREAM_UNSUPPORTED";
    case CLSTREAM_OUT_OF_MEMORY: return "CLSTREAM_OUT_OF_MEMORY";
    case CLSTREAM_BUILD_FAILED: return "CLSTREAM_BUILD_FAILED";
    case CLSTREAM_DRIVER_ERROR: return "CLSTREAM_DRIVER_ERROR";
    case CLSTREAM_DEVICE_LOST: return "CLSTREAM_DEVICE_LOST";
    case CLSTREAM_INTERNAL_ERROR: return "CLSTREAM_INTERNAL_ERROR";
  }
  return "unknown status";
}

const char* clstream_version() { return CLSTREAM_VERSION_TEXT; }

clstream_status clstream_reproducible_set(int on) { return guarded(__func__, ask_for_reproducibility, on != 0); }

clstream_status clstream_reproducible_get(int* out_on) {
  return guarded(__func__, [&] { produce(out_on, is_reproducible); });
}

clstream_status clstream_device_count(int* out_count) { return guarded(__func__, count_devices, out_count); }

clstream_status clstream_device_get(int index, clstream_device** out_device) {
  return guarded(__func__, [&] { result(out_device) = handle_of(device_at(index)); });
}

clstream_status clstream_device_set_default(clstream_device* device) {
  return guarded(__func__, [&] { set_default_device(device_of(device)); });
}

clstream_status clstream_device_describe(clstream_device* device, const clstream_device_info** out_info) {
  return guarded(__func__, [&] { result(out_info) = &device_of(device).info(); });
}

clstream_status clstream_device_memory(clstream_device* device, size_t* out_free_bytes, size_t* out_total_bytes) {
  return guarded(__func__, [&] {
    size_t& total_bytes = result(out_total_bytes);
    result(out_free_bytes) = available_bytes(device_of(device));
    total_bytes = device_of(device).hardware().memory_bytes;
  });
}

clstream_status clstream_device_sync(clstream_device* device) {
  return guarded(__func__, [&] { sync_all_streams(device_of(device)); });
}

clstream_status clstream_stream_create(clstream_device* device, const char* name, int flags,
                                       clstream_stream** out_stream) {
  return guarded(__func__,
                 [&] { produce(out_stream, [&] { return create_stream(device_of(device), name, kind_in(flags)); }); });
}

clstream_status clstream_stream_destroy(clstream_stream* stream) { return guarded(__func__, destroy_stream, stream); }

clstream_status clstream_stream_sync(clstream_stream* stream) {
  return guarded(__func__, [&] { stream_of(stream)->sync(); });
}

clstream_status clstream_stream_query(clstream_stream* stream, int* out_idle) {
  return guarded(__func__, [&] { produce(out_idle, [&] { return stream_of(stream)->is_idle(); }); });
}

clstream_status clstream_stream_call(clstream_stream* stream, void (*function)(void*), void* data) {
  return guarded(__func__, [&] {
    require(function != nullptr, "the function is null");
    stream_of(stream)->call([=] { function(data); });
  });
}

clstream_status clstream_stream_call_and_release(clstream_stream* stream, void (*function)(void*), void* data,
                                                 void (*release)(void*)) {
  return guarded(__func__, [&] {
    require(release != nullptr, "the function that releases the data is null");
    std::shared_ptr<void> owned(data, release);
    require(function != nullptr, "the function is null");
    stream_of(stream)->call([function, owned = std::move(owned)] { function(owned.get()); });
  });
}

clstream_status clstream_stream_wait(clstream_stream* stream, clstream_event* event) {
  return guarded(__func__, wait_for_event, stream, event);
}

clstream_status clstream_event_create(clstream_event** out_event) {
  return guarded(__func__, [&] { produce(out_event, create_event); });
}

clstream_status clstream_event_destroy(clstream_event* event) { return guarded(__func__, destroy_event, event); }

clstream_status clstream_event_record(clstream_event* event, clstream_stream* stream) {
  return guarded(__func__, record_event, event, stream);
}

clstream_status clstream_event_query(clstream_event* event, int* out_done) {
  return guarded(__func__, query_event, event, out_done);
}

clstream_status clstream_event_sync(clstream_event* event) { return guarded(__func__, sync_event, event); }

clstream_status clstream_event_elapsed(clstream_event* start, clstream_event* end, double* out_seconds) {
  return guarded(__func__,
                 [&] { result(out_seconds) = event_of(end)->marker().seconds_since(event_of(start)->marker()); });
}

clstream_status clstream_memory_allocate(clstream_device* device, size_t bytes, void** out_pointer) {
  return guarded(__func__, [&] {
    produce(out_pointer, [&] { return bytes > 0 ? allocate_memory(device_of(device), bytes) : nullptr; });
  });
}

clstream_status clstream_memory_free(void* pointer) { return guarded(__func__, free_memory, pointer); }

clstream_status clstream_pinned_allocate(clstream_device* device, size_t bytes, void** out_pointer) {
  return guarded(__func__, [&] {
    produce(out_pointer, [&] { return bytes > 0 ? allocate_pinned(device_of(device), bytes) : nullptr; });
  });
}

clstream_status clstream_pinned_free(void* pointer) { return guarded(__func__, free_pinned, pointer); }

clstream_status clstream_host_pin(clstream_device* device, void* pointer, size_t bytes) {
  return guarded(__func__, [&] {
    if (bytes > 0) pin(device_of(device), pointer, bytes);
  });
}

clstream_status clstream_host_unpin(void* pointer) { return guarded(__func__, unpin, pointer); }

clstream_status clstream_memory_upload(clstream_stream* stream, void* to_device, const void* from_host, size_t bytes) {
  return guarded(__func__, [&] {
    if (bytes > 0) upload(*stream_of(stream, to_device), to_device, from_host, bytes);
  });
}

clstream_status clstream_memory_download(clstream_stream* stream, void* to_host, const void* from_device,
                                         size_t bytes) {
  return guarded(__func__, [&] {
    if (bytes > 0) download(*stream_of(stream, from_device), to_host, from_device, bytes);
  });
}

clstream_status clstream_memory_copy(clstream_stream* stream, void* to_device, const void* from_device, size_t bytes) {
  return guarded(__func__, [&] {
    if (bytes > 0) copy(*stream_of(stream, to_device), to_device, from_device, bytes);
  });
}

clstream_status clstream_memory_upload_2d(clstream_stream* stream, void* to_device, size_t to_pitch,
                                          const void* from_host, size_t from_pitch, size_t width, size_t count) {
  return guarded(__func__, [&] {
    if (width > 0 && count > 0)
      upload(*stream_of(stream, to_device), Rows{to_device, width, to_pitch, count},
             Rows{from_host, width, from_pitch, count});
  });
}

clstream_status clstream_memory_download_2d(clstream_stream* stream, void* to_host, size_t to_pitch,
                                            const void* from_device, size_t from_pitch, size_t width, size_t count) {
  return guarded(__func__, [&] {
    if (width > 0 && count > 0)
      download(*stream_of(stream, from_device), Rows{to_host, width, to_pitch, count},
               Rows{from_device, width, from_pitch, count});
  });
}

clstream_status clstream_memory_copy_2d(clstream_stream* stream, void* to_device, size_t to_pitch,
                                        const void* from_device, size_t from_pitch, size_t width, size_t count) {
  return guarded(__func__, [&] {
    if (width > 0 && count > 0)
      copy(*stream_of(stream, to_device), Rows{to_device, width, to_pitch, count},
           Rows{from_device, width, from_pitch, count});
  });
}

clstream_status clstream_memory_fill(clstream_stream* stream, void* to_device, int value, size_t bytes) {
  return guarded(__func__, [&] {
    if (bytes > 0) fill(*stream_of(stream, to_device), to_device, static_cast<unsigned char>(value), bytes);
  });
}
