// Memory and objects that are kept between calls, only for speed. They are reclaimed before an allocation fails.
#pragma once

#include <array>
#include <vector>

#include "runtime/memory.hpp"

namespace clstream::core {

class Stream;

// `release` may be called on any thread that allocates, whatever locks that holds.
void add_reclaimer(void (*release)());
void reclaim_spare_memory();
// Whether this thread is in that call, which may come from one that queues work and so must wait for no host function.
bool is_reclaiming();

auto reclaiming_if_short(const auto& allocate) {
  try {
    return allocate();
  } catch (const Failure& failure) {
    if (failure.status() != CLSTREAM_OUT_OF_MEMORY) throw;
  }
  reclaim_spare_memory();
  return allocate();
}

// Objects that are costly to make.
template <class T>
class Pool {
public:
  // The device's own, which is emptied when memory runs short.
  static Pool& of(const Device& device) {
    [[maybe_unused]] static const bool is_reclaimed = (add_reclaimer(empty_all), true);
    return state_of<Pool>(device);
  }

  // The latest that was given back, or null.
  std::unique_ptr<T> take() {
    const auto idle = idle_.lock();
    if (idle->empty()) return nullptr;
    auto taken = std::move(idle->back());
    idle->pop_back();
    return taken;
  }

  void give_back(std::unique_ptr<T> object) noexcept try {
    const auto idle = idle_.lock();
    if (object && idle->size() < most_idle) idle->push_back(std::move(object));
  } catch (const std::exception&) {
    return;  // it was only to be kept for speed
  }

  void empty() {
    while (take()) continue;
  }

  static void empty_all() {
    for (const Device& device : visible_devices()) state_of<Pool>(device).empty();
  }

private:
  static constexpr size_t most_idle = 4;

  Locked<std::vector<std::unique_ptr<T>>> idle_;
};

// Calls work(T&) with one of the device's Ts. One whose work has failed is not used again.
template <class T>
void with_pooled(Device& device, const auto& work) {
  auto object = Pool<T>::of(device).take();
  if (!object) object = std::make_unique<T>(device);
  work(*object);
  Pool<T>::of(device).give_back(std::move(object));
}

// Device memory for a call that returns before its work is done. The stream's order makes it safe for the next call.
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
