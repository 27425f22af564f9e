#include "api/handles.hpp"

#include <unordered_map>

namespace clstream::core {
namespace {

// One sequence for all kinds, so that an event passed as a stream is caught too.
std::atomic<uintptr_t> next_handle = 0x1000;

template <class Object>
class Handles {
public:
  void* add(std::shared_ptr<Object> object) {
    void* handle = reinterpret_cast<void*>(next_handle += 16);  // NOLINT(performance-no-int-to-ptr): only a number
    const std::lock_guard lock(mutex_);
    live_.emplace(handle, std::move(object));
    return handle;
  }

  std::shared_ptr<Object> find(void* handle) {
    const std::shared_lock lock(mutex_);
    return existing(handle)->second;
  }

  std::shared_ptr<Object> remove(void* handle) {
    const std::lock_guard lock(mutex_);
    return live_.extract(existing(handle)).mapped();
  }

private:
  auto existing(void* handle) {
    const auto found = live_.find(handle);
    require(found != live_.end(),
            "{} is not a live {}: it was destroyed, never created, or is a handle of another kind", handle,
            std::is_same_v<Object, Stream> ? "stream" : "event");
    return found;
  }

  SharedMutex mutex_;
  std::unordered_map<void*, std::shared_ptr<Object>> live_;
};

}  // namespace

Device& device_of(clstream_device* handle) {
  if (handle == nullptr) return default_device();
  for (Device& device : visible_devices()) {
    if (handle_of(device) == handle) return device;
  }
  fail(CLSTREAM_INVALID_ARGUMENT, "{} is not a device from clstream_device_get", fmt::ptr(handle));
}

void* create_stream(Device& device, const char* name, StreamKind kind) {
  return immortal<Handles<Stream>>().add(open_stream(device, name != nullptr ? name : "", kind));
}

void destroy_stream(void* handle) {
  if (handle != nullptr && !is_forked()) close_stream(immortal<Handles<Stream>>().remove(handle));
}

std::shared_ptr<Stream> stream_of(void* handle, const void* memory) {
  if (handle != nullptr) return immortal<Handles<Stream>>().find(handle);
  return default_stream(is_device_address(memory) ? locate(memory, 0, "the pointer").allocation->device()
                                                  : default_device());
}

void* create_event() { return immortal<Handles<Event>>().add(std::make_shared<Event>()); }

void destroy_event(void* handle) {
  if (handle != nullptr && !is_forked()) immortal<Handles<Event>>().remove(handle);
}

std::shared_ptr<Event> event_of(void* handle) { return immortal<Handles<Event>>().find(handle); }

}  // namespace clstream::core
