// Copies, at any offset and length, with or without a pitch.
#pragma once

#include "base/rows.hpp"
#include "runtime/stream.hpp"

namespace clstream::core {

void upload(Stream& stream, void* to_device, const void* from_host, size_t bytes);
void download(Stream& stream, void* to_host, const void* from_device, size_t bytes);
void download(Stream& stream, void* to_host, const Region& from, size_t bytes);
void copy(Stream& stream, void* to_device, const void* from_device, size_t bytes);

// Both sides have the same width and count.
void upload(Stream& stream, const Rows& to_device, const Rows& from_host);
void download(Stream& stream, const Rows& to_host, const Rows& from_device);
void copy(Stream& stream, const Rows& to_device, const Rows& from_device);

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
