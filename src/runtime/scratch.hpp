// Device memory for a call that returns before its work is done. The stream's order makes it safe for the next call.
#pragma once

#include <array>

#include "runtime/memory.hpp"

namespace clstream::core {

class Stream;

// Hold one from the first request to the last enqueue. Threads that share a stream each get memory of their own.
class Scratch {
public:
  static constexpr int counter_count = 1 << 14;

  struct Memory {
    std::array<Region, 4> rooms;
    Region counters;
  };

  explicit Scratch(Stream& stream) : stream_(stream) {}
  Scratch(Scratch&&) = default;
  ~Scratch();

  [[nodiscard]] Stream& stream() const { return stream_; }
  // Its contents are undefined. Rooms with different numbers may be in use at the same time.
  Region room(size_t bytes, size_t number = 0);
  // Ints that are 0 when a kernel starts. The kernel must leave them so.
  const cl::Buffer& counters();

private:
  Memory& memory(size_t bytes);

  Stream& stream_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace clstream::core
