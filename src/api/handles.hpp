// The opaque handles that all faces share. They are numbers that are never reused, so a stale one is an error.
#pragma once

#include "api/boundary.hpp"
#include "runtime/stream_pool.hpp"

namespace clstream::core {

// Null is the default device.
Device& device_of(clstream_device* handle);
inline clstream_device* handle_of(Device& device) { return reinterpret_cast<clstream_device*>(&device); }
inline void count_devices(int* count) { result(count) = static_cast<int>(visible_devices().size()); }

void* create_stream(Device& device, const char* name, StreamKind kind);
void destroy_stream(void* handle);
// Null is the default stream of the device that holds `memory` or, if that is null too, of the default device.
std::shared_ptr<Stream> stream_of(void* handle, const void* memory = nullptr);

void* create_event();
void destroy_event(void* handle);
std::shared_ptr<Event> event_of(void* handle);
inline void record_event(void* event, void* stream) { event_of(event)->record(stream_of(stream)->mark()); }
inline void wait_for_event(void* stream, void* event) { stream_of(stream)->wait_for(event_of(event)->marker()); }
inline void sync_event(void* event) { event_of(event)->marker().wait(); }
inline void query_event(void* event, int* done) {
  produce(done, [&] { return event_of(event)->marker().reached(); });
}

}  // namespace clstream::core
