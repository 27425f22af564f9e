// The API of LIBXSTREAM.
#include <libxstream/libxstream.h>

#include "api/hosts.hpp"
#include "base/settings.hpp"

using namespace clstream::core;

namespace {

Priority priority_from(int flags) {
  if ((flags & LIBXSTREAM_STREAM_HIGH) != 0) return Priority::high;
  return (flags & LIBXSTREAM_STREAM_LOW) != 0 ? Priority::low : Priority::normal;
}

}  // namespace

void libxstream_init_config_default(libxstream_init_config_t* config) {
  if (config != nullptr) *config = {-1, -1, -1, -1};
}

int libxstream_init_config(const libxstream_init_config_t* config) {
  return reported(__func__, [&] {
    hosts::initialize();
    if (config == nullptr) return;
    if (config->device >= 0) set_default_device(device_at(config->device));
    if (config->verbosity >= 0) suggest_verbosity(config->verbosity);
  });
}

int libxstream_init() { return reported(__func__, hosts::initialize); }

int libxstream_finalize() { return reported(__func__, hosts::finalize); }

int libxstream_device_count(int* count) { return reported(__func__, count_devices, count); }

int libxstream_device_set_active(int index) { return reported(__func__, hosts::activate, index); }

int libxstream_device_sync() { return reported(__func__, hosts::sync_device); }

int libxstream_stream_create(libxstream_stream_t** stream, const char* name, int flags) {
  return reported(__func__, [&] {
    produce(stream, [&] { return create_stream(default_device(), name, {priority_from(flags)}); });
  });
}

int libxstream_stream_destroy(libxstream_stream_t* stream) { return reported(__func__, destroy_stream, stream); }

int libxstream_stream_sync(libxstream_stream_t* stream) { return reported(__func__, hosts::sync_stream, stream); }

int libxstream_stream_wait_event(libxstream_stream_t* stream, libxstream_event_t* event) {
  return reported(__func__, wait_for_event, stream, event);
}

int libxstream_stream_set_profiling(libxstream_stream_t* stream) {
  return reported(__func__, [&] { stream_of(stream); });
}

int libxstream_event_create(libxstream_event_t** event) {
  return reported(__func__, [&] { produce(event, create_event); });
}

int libxstream_event_destroy(libxstream_event_t* event) { return reported(__func__, destroy_event, event); }

int libxstream_event_record(libxstream_event_t* event, libxstream_stream_t* stream) {
  return reported(__func__, record_event, event, stream);
}

int libxstream_event_query(libxstream_event_t* event, libxstream_bool_t* has_occurred) {
  return reported(__func__, query_event, event, has_occurred);
}

int libxstream_event_sync(libxstream_event_t* event) { return reported(__func__, sync_event, event); }

int libxstream_mem_allocate(void** pointer, size_t bytes) {
  return reported(__func__, hosts::allocate_device, pointer, bytes);
}

int libxstream_mem_deallocate(void* pointer) { return reported(__func__, free_memory, pointer); }

int libxstream_mem_offset(void** view, void* other, size_t offset_bytes) {
  return reported(__func__, [&] { result(view) = hosts::offset_pointer(other, offset_bytes); });
}

int libxstream_mem_info(size_t* free_bytes, size_t* total_bytes) {
  return reported(__func__, hosts::memory_info, free_bytes, total_bytes);
}

int libxstream_mem_host_allocate(void** pointer, size_t bytes, libxstream_stream_t* stream) {
  return reported(__func__, hosts::allocate_host, pointer, bytes, stream);
}

int libxstream_mem_host_deallocate(void* pointer, libxstream_stream_t* /*stream*/) {
  return reported(__func__, free_pinned, pointer);
}

int libxstream_mem_copy_h2d(const void* from_host, void* to_device, size_t bytes, libxstream_stream_t* stream) {
  return reported(__func__, hosts::upload, stream, to_device, from_host, bytes);
}

int libxstream_mem_copy_d2h(const void* from_device, void* to_host, size_t bytes, libxstream_stream_t* stream) {
  return reported(__func__, hosts::download, stream, to_host, from_device, bytes);
}

int libxstream_mem_copy_d2d(const void* from_device, void* to_device, size_t bytes, libxstream_stream_t* stream) {
  return reported(__func__, hosts::copy, stream, to_device, from_device, bytes);
}

int libxstream_mem_zero(void* pointer, size_t offset_bytes, size_t bytes, libxstream_stream_t* stream) {
  return reported(__func__, hosts::fill, stream, pointer, offset_bytes, 0, bytes);
}
