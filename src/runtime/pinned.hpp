// Page-locked host memory, which a device can copy to and from while the host goes on.
#pragma once

#include "runtime/memory.hpp"

namespace clstream::core {

// A host-side buffer that stays mapped: the portable way to pin memory. No copy may be in flight when it dies.
class PinnedBuffer : Immovable {
public:
  PinnedBuffer(Device& device, size_t bytes);
  // Memory of the host's own. It stays unmapped where the driver does not pin it.
  PinnedBuffer(Device& device, void* borrowed, size_t bytes);
  ~PinnedBuffer();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] size_t bytes() const { return bytes_; }
  [[nodiscard]] bool is_borrowed() const { return is_borrowed_; }
  [[nodiscard]] bool is_mapped_for(const Device& device) const { return buffer_() != nullptr && device_ == &device; }

private:
  const Device* device_;
  cl_command_queue queue_;
  size_t bytes_;
  cl::Buffer buffer_;
  std::byte* data_ = nullptr;
  bool is_borrowed_ = false;
};

void* allocate_pinned(Device& device, size_t bytes);
void free_pinned(void* pointer);
void pin(Device& device, void* pointer, size_t bytes);
void unpin(void* pointer);

// Whether all of the range is pinned. Throws if it cannot be host memory, or runs off a pinned allocation.
bool check_host_range(const void* pointer, size_t bytes, std::string_view role);
// With the same checks: whether a queued copy touches the range only in its turn. GPU drivers may stage memory that
// they have not mapped at once.
bool can_copy_later(const Device& device, const void* pointer, size_t bytes, std::string_view role);

}  // namespace clstream::core
