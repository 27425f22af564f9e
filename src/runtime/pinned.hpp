// Page-locked host memory, which a device can copy to and from while the host goes on.
#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/device.hpp"

namespace clstream::core {

// A host-side buffer that stays mapped: the portable way to pin memory. No copy may be in flight when it dies.
class PinnedBuffer {
public:
  PinnedBuffer(Device& device, size_t bytes);
  ~PinnedBuffer();
  PinnedBuffer(const PinnedBuffer&) = delete;
  PinnedBuffer& operator=(const PinnedBuffer&) = delete;

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] size_t bytes() const { return bytes_; }

private:
  cl_command_queue queue_;
  size_t bytes_;
  cl::Buffer buffer_;
  std::byte* data_ = nullptr;
};

void* allocate_pinned(Device& device, size_t bytes);
void free_pinned(void* pointer);

// Whether the range is in memory from allocate_pinned. Throws if it cannot be host memory, or runs off a pinned end.
bool check_host_range(const void* pointer, size_t bytes, std::string_view role);

}  // namespace clstream::core
