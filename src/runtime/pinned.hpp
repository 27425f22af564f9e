// Page-locked host memory, which a device can copy to and from while the host goes on.
#pragma once

#include <list>

#include "runtime/memory.hpp"

namespace clstream::core {

class Stream;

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

// A few slots of pinned memory through which a stream copies, so that the host can fill one while another is on the
// bus.
class PinnedRing {
  struct Entry {
    std::unique_ptr<PinnedBuffer> memory;
    cl::Event latest_copy;
  };

public:
  static constexpr size_t slot_count = 4;

  // It is aligned for any vector, and goes back to the ring at its end.
  class Slot {
  public:
    Slot(PinnedRing& ring, size_t bytes);
    Slot(Slot&&) = default;
    Slot& operator=(Slot other) noexcept {
      std::swap(ring_, other.ring_);
      entry_.swap(other.entry_);
      return *this;
    }
    ~Slot();

    [[nodiscard]] std::byte* data() const { return entry_.front().memory->data(); }
    void upload(const Region& to, size_t bytes);
    // For a stream that is never held.
    void download(const Region& from, size_t bytes);
    void await_copy() const;

  private:
    explicit Slot(PinnedRing& ring);
    void submit(const char* name, size_t bytes, const auto& enqueue);

    PinnedRing* ring_;
    std::list<Entry> entry_;  // just one, in a form that goes back without an allocation
  };

  explicit PinnedRing(Stream& stream) : stream_(stream) {}
  // Frees the slots that are not in use.
  void empty();

private:
  Stream& stream_;
  Mutex mutex_;
  std::list<Entry> idle_;  // oldest first
  size_t taken_ = 0;
};

}  // namespace clstream::core
