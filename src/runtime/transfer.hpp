// Copies, at any offset and length.
#pragma once

#include "runtime/stream.hpp"

namespace clstream::core {

void upload(Stream& stream, void* to_device, const void* from_host, size_t bytes);
void download(Stream& stream, void* to_host, const void* from_device, size_t bytes);
void download(Stream& stream, void* to_host, const Region& from, size_t bytes);
void copy(Stream& stream, void* to_device, const void* from_device, size_t bytes);

// For memory that a PinnedBuffer of the caller's holds. It is in use until the stream is done.
void upload_later(Stream& stream, void* to_device, const void* from_host, size_t bytes);
void download_later(Stream& stream, void* to_host, const void* from_device, size_t bytes);

// Pageable memory is done with when the call returns, also if that fails.
void transfer(Stream& stream, const char* name, size_t bytes, bool later, const auto& enqueue) {
  if (later) return stream.submit_transfer(labelled(name, "copy", bytes), enqueue);
  stream.transfer_and_wait(labelled(name, "copy", bytes), enqueue);
}

// Before an upload that cannot be left for later: earlier work may still write its source.
inline void await_turn_to_upload(Stream& stream) {
  if (!stream.device().hardware().is_cpu()) stream.sync();
}

// Blocking copies for the library's own data.
void write_now(Stream& stream, const Region& to, const void* from, size_t bytes);
void read_now(Stream& stream, void* to, const Region& from, size_t bytes);

template <class T>
Region to_device(Stream& stream, const std::vector<T>& values) {
  Region region = Region::allocate(stream.device(), values.size() * sizeof(T));
  write_now(stream, region, values.data(), region.bytes());
  return region;
}

template <class T>
std::vector<T> to_host(Stream& stream, const Region& region, size_t count) {
  std::vector<T> values(count);
  read_now(stream, values.data(), region, count * sizeof(T));
  return values;
}

}  // namespace clstream::core
