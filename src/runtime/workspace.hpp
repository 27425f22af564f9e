// The temporary memory of one stream. The stream's order makes it safe to reuse from one operation to the next.
#pragma once

#include <deque>
#include <memory>

#include "runtime/memory.hpp"
#include "runtime/pinned.hpp"

namespace clstream::core {

class Stream;

// Pinned memory, aligned for any vector, to fill with data for the device.
struct Staging {
  std::unique_ptr<PinnedBuffer> memory;
  cl::Event read_by;
};

class Workspace {
public:
  static constexpr int counter_count = 1 << 14;

  explicit Workspace(Stream& stream) : stream_(stream) {}

  // Threads may share a stream, so an operation holds this from its first request to its last enqueue.
  class Claim {
  public:
    explicit Claim(Workspace& workspace) : lock_(workspace.mutex_) { claimed_by_this_thread = &workspace; }
    ~Claim() { claimed_by_this_thread = nullptr; }

  private:
    std::lock_guard<Mutex> lock_;
  };
  static bool is_any_claimed_by_this_thread() { return claimed_by_this_thread != nullptr; }

  // These two take the lock themselves. The first gives up all memory, unless an operation or a backlog is using it.
  void empty();
  Staging take_staging(size_t bytes);

  // Device memory with undefined contents.
  Region scratch(size_t bytes) { return at_least(scratch_, bytes); }
  // Ints that are 0 when a kernel starts. The kernel must leave them so.
  const cl::Buffer& counters();
  // Queues a copy of the start of the memory to the device.
  Region upload(Staging staging, size_t bytes);

private:
  static inline thread_local const Workspace* claimed_by_this_thread = nullptr;

  Region at_least(Region& region, size_t bytes);
  void upload_now(const Region& to, Staging& from, size_t bytes);
  void upload_copy_later(const Region& to, const std::byte* from, size_t bytes);

  Stream& stream_;
  Mutex mutex_;  // lock 3
  Region scratch_;
  Region counters_;
  Region uploaded_;
  std::deque<Staging> staged_;  // oldest first
};

}  // namespace clstream::core
