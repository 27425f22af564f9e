// The opaque handles that all faces share. They are numbers that are never reused, so a stale one is an error.
#pragma once

#include <unordered_map>

#include "api/boundary.hpp"
#include "runtime/stream_pool.hpp"

namespace clstream::core {

// One sequence for all kinds, so that an event passed as a stream is caught too.
inline std::atomic<uintptr_t> latest_handle = 0x1000;

// The live objects of one kind, which messages call by a name.
template <class Object>
class Handles {
public:
  static void* add(std::shared_ptr<Object> object) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return add_as(reinterpret_cast<void*>(latest_handle += 16), std::move(object));
  }
  // For an object that never dies. Its address serves, so that it keeps one handle however often it is handed out.
  static void* add_lasting(Object& object) { return add_as(&object, {std::shared_ptr<void>(), &object}); }

  // The result keeps the object alive, should another thread destroy it.
  static std::shared_ptr<Object> find(const void* handle, const char* name) {
    const std::shared_lock lock(table().mutex_);
    return existing(handle, name)->second;
  }

  // Null does nothing. The result lets the object die outside the lock.
  static std::shared_ptr<Object> remove(const void* handle, const char* name) {
    if (handle == nullptr || is_forked()) return nullptr;
    const std::lock_guard lock(table().mutex_);
    return table().live_.extract(existing(handle, name)).mapped();
  }

private:
  static Handles& table() { return immortal<Handles>(); }

  static void* add_as(void* handle, std::shared_ptr<Object> object) {
    const std::lock_guard lock(table().mutex_);
    table().live_.emplace(handle, std::move(object));
    return handle;
  }

  static auto existing(const void* handle, const char* name) {
    require(handle != nullptr, "the {} is null", name);
    const auto found = table().live_.find(handle);
    require(found != table().live_.end(),
            "{} is not a live {}: it was destroyed, never created, or is a handle of another kind", handle, name);
    return found;
  }

  SharedMutex mutex_;
  std::unordered_map<const void*, std::shared_ptr<Object>> live_;
};

// Null is the default device.
Device& device_of(clstream_device* handle);
inline clstream_device* handle_of(Device& device) { return reinterpret_cast<clstream_device*>(&device); }
inline void count_devices(int* count) { result(count) = static_cast<int>(visible_devices().size()); }

void* create_stream(Device& device, const char* name, StreamKind kind);
void destroy_stream(void* handle);
// Null is the default stream of the device that holds `memory` or, if that is null too, of the default device.
std::shared_ptr<Stream> stream_of(void* handle, const void* memory = nullptr);
// Null is that device's default stream. Any other must be on it.
std::shared_ptr<Stream> stream_on(Device& device, void* handle);

// The latest marker that was recorded.
class Event {
public:
  void record(Marker latest) { std::swap(*marker_.lock(), latest); }
  Marker marker() { return *marker_.lock(); }

private:
  Locked<Marker> marker_;
};

inline void* create_event() { return Handles<Event>::add(std::make_shared<Event>()); }
inline void destroy_event(void* handle) { Handles<Event>::remove(handle, "event"); }
inline std::shared_ptr<Event> event_of(void* handle) { return Handles<Event>::find(handle, "event"); }
inline void record_event(void* event, void* stream) { event_of(event)->record(stream_of(stream)->mark()); }
inline void wait_for_event(void* stream, void* event) { stream_of(stream)->wait_for(event_of(event)->marker()); }
inline void sync_event(void* event) { event_of(event)->marker().wait(); }
inline void query_event(void* event, int* done) {
  produce(done, [&] { return event_of(event)->marker().reached(); });
}

}  // namespace clstream::core
