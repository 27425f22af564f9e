// Owning wrappers for clstream's C handles.
#pragma once

#include <clstream/clstream.h>

#include <memory>
#include <stdexcept>

inline void check(clstream_status status) {
  if (status != CLSTREAM_OK) throw std::runtime_error(clstream_last_error());
}

template <auto release>
struct Release {
  void operator()(auto* handle) const { release(handle); }
};

using Stream = std::unique_ptr<clstream_stream, Release<clstream_stream_destroy>>;
using Event = std::unique_ptr<clstream_event, Release<clstream_event_destroy>>;
template <class T>
using DeviceArray = std::unique_ptr<T, Release<clstream_memory_free>>;
template <class T>
using PinnedArray = std::unique_ptr<T, Release<clstream_pinned_free>>;

inline Stream make_stream() {
  clstream_stream* stream = nullptr;
  check(clstream_stream_create(nullptr, "rows of C", 0, &stream));
  return Stream(stream);
}

inline Event make_event() {
  clstream_event* event = nullptr;
  check(clstream_event_create(&event));
  return Event(event);
}

template <class T>
DeviceArray<T> make_device_array(size_t count) {
  void* memory = nullptr;
  check(clstream_memory_allocate(nullptr, count * sizeof(T), &memory));
  return DeviceArray<T>(static_cast<T*>(memory));
}

template <class T>
PinnedArray<T> make_pinned_array(size_t count) {
  void* memory = nullptr;
  check(clstream_pinned_allocate(nullptr, count * sizeof(T), &memory));
  return PinnedArray<T>(static_cast<T*>(memory));
}
