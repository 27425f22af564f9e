// Device memory behind pointers: each allocation owns a range of addresses, which resolve to a buffer and an offset.
#pragma once

#include <memory>
#include <string_view>

#include "runtime/device.hpp"

namespace clstream::core {

using Triple = std::array<size_t, 3>;

// Buffers are this much longer than asked, so that a kernel may load a whole vector at a block's last element.
constexpr size_t buffer_padding_bytes = 64;

// A buffer that the driver has really provided, counted against the device's memory.
class Allocation : Immovable {
public:
  Allocation(Device& device, size_t bytes);
  ~Allocation();

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const cl::Buffer& buffer() const { return buffer_; }
  [[nodiscard]] size_t bytes() const { return bytes_; }

private:
  Device& device_;
  size_t bytes_;
  cl::Buffer buffer_;
};

// A place in device memory. It keeps the allocation alive, in case another thread frees it meanwhile.
struct Region {
  std::shared_ptr<const Allocation> allocation;
  size_t offset = 0;

  static Region allocate(Device& device, size_t bytes) { return {std::make_shared<Allocation>(device, bytes)}; }
  [[nodiscard]] const cl::Buffer& buffer() const { return allocation->buffer(); }
  [[nodiscard]] Region advanced(size_t bytes) const { return {allocation, offset + bytes}; }
  // As OpenCL takes that of a rectangle.
  [[nodiscard]] Triple origin(size_t pitch) const { return {offset % pitch, offset / pitch, 0}; }
  // From here to the end of the allocation.
  [[nodiscard]] size_t bytes() const { return allocation ? allocation->bytes() - offset : 0; }
};

// An array on the device as kernels take it: a buffer, and an index into it.
struct Array {
  Region region;
  int64_t start = 0;  // in words

  Array() = default;
  explicit Array(Region place, size_t word_bytes = 1)
      : region(std::move(place)), start(static_cast<int64_t>(region.offset / word_bytes)) {}
  // Throws unless the pointer is aligned to a word and followed by `bytes` of memory on the device.
  Array(const Device& device, const void* pointer, size_t word_bytes, size_t bytes, std::string_view role);
  [[nodiscard]] const cl::Buffer& buffer() const { return region.buffer(); }
  [[nodiscard]] cl_mem buffer_or_null() const { return region.allocation ? buffer()() : nullptr; }
};

// So that slowly growing requests do not allocate each time.
constexpr size_t with_headroom(size_t bytes) { return std::max<size_t>(bytes + bytes / 8, 1 << 16); }

void* allocate_memory(Device& device, size_t bytes);
void free_memory(void* pointer);

// Whether the address lies where device pointers do, be it live or not.
bool is_device_address(const void* pointer);
// Throws unless `pointer` is followed by `bytes` of live device memory. `role` names the argument in the message.
Region locate(const void* pointer, size_t bytes, std::string_view role);
// Also throws unless the memory is on `device`.
Region locate(const Device& device, const void* pointer, size_t bytes, std::string_view role);

// Those that a buffer of this size needs.
cl_mem_flags buffer_flags(const Hardware& hardware, size_t bytes);

// What is left on the device, as far as the driver tells.
size_t available_bytes(const Device& device);

}  // namespace clstream::core
