// Slots of pinned memory through which a stream copies, so that the host can fill one while another is on the bus.
#pragma once

#include <list>

#include "runtime/pinned.hpp"

namespace clstream::core {

class Stream;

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
    // For a stream that is not held.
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
