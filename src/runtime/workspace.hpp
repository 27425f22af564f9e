// The temporary memory of one stream. The stream's order makes it safe to reuse from one operation to the next.
#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "runtime/memory.hpp"
#include "runtime/pinned.hpp"

namespace clstream {

class Stream;

class Workspace {
public:
  static constexpr int counter_count = 1 << 14;

  explicit Workspace(Stream& stream) : stream_(stream) {}

  // Threads may share a stream, so an operation holds this from its first request to its last enqueue.
  class Claim {
  public:
    explicit Claim(Workspace& workspace) : lock_(workspace.mutex_), claimed_(workspace.claimed_) { claimed_ = true; }
    ~Claim() { claimed_ = false; }

  private:
    std::lock_guard<std::recursive_mutex> lock_;
    bool& claimed_;
  };
  [[nodiscard]] Claim claim() { return Claim(*this); }
  // Gives up all memory, unless an operation is using it.
  void empty();

  // Device memory with undefined contents.
  Region scratch(size_t bytes);
  // Ints that are 0 when a kernel starts. The kernel must leave them so.
  const cl::Buffer& counters();
  // Pinned memory, aligned for any vector, to fill with data for the device.
  std::byte* stage(size_t bytes);
  // Queues a copy of the start of the latest staged memory to the device.
  Region upload_staged(size_t bytes);

private:
  struct Staging {
    std::unique_ptr<PinnedBuffer> memory;
    cl::Event read_by;
  };

  Region at_least(Region& region, size_t bytes);

  Stream& stream_;
  std::recursive_mutex mutex_;  // the thread that holds the claim may be the one that runs short of memory
  bool claimed_ = false;
  Region scratch_;
  Region counters_;
  Region uploaded_;
  std::array<Staging, 4> staging_;  // the host may run this many uploads ahead of the device
  size_t uploads_ = 0;
};

}  // namespace clstream
