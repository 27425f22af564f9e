// The opaque handles that all faces share. They are numbers that are never reused, so a stale one is an error.
#pragma once

#include <memory>

#include "runtime/stream.hpp"

namespace clstream {

// Null is the default device.
Device& device_of(clstream_device* handle);
clstream_device* handle_of(Device& device);

void* create_stream(Device& device, const char* name, StreamKind kind);
void destroy_stream(void* handle);
// Null is the default stream of the device that holds `memory` or, if that is null too, of the default device.
std::shared_ptr<Stream> stream_of(void* handle, const void* memory = nullptr);

void* create_event();
void destroy_event(void* handle);
std::shared_ptr<Event> event_of(void* handle);

}  // namespace clstream
