#include "api/handles.hpp"

namespace clstream::core {

Device& device_of(clstream_device* handle) {
  if (handle == nullptr) return default_device();
  for (Device& device : visible_devices()) {
    if (handle_of(device) == handle) return device;
  }
  fail(CLSTREAM_INVALID_ARGUMENT, "{} is not a device from clstream_device_get", fmt::ptr(handle));
}

void* create_stream(Device& device, const char* name, StreamKind kind) {
  return Handles<Stream>::add(open_stream(device, name != nullptr ? name : "", kind));
}

void destroy_stream(void* handle) {
  if (const auto stream = Handles<Stream>::remove(handle, "stream")) close_stream(stream);
}

std::shared_ptr<Stream> stream_of(void* handle, const void* memory) {
  if (handle != nullptr) return Handles<Stream>::find(handle, "stream");
  return default_stream(is_device_address(memory) ? locate(memory, 0, "the pointer").allocation->device()
                                                  : default_device());
}

std::shared_ptr<Stream> stream_on(Device& device, void* handle) {
  auto stream = handle != nullptr ? stream_of(handle) : default_stream(device);
  require(&stream->device() == &device, "the stream is on device {}, and not on device {}", stream->device().index(),
          device.index());
  return stream;
}

}  // namespace clstream::core
