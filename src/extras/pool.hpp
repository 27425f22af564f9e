// Objects that are costly to make, kept between calls.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "entry.hpp"

namespace clstream::extras {

// The one pool of Ts. It is never destroyed, since drivers cannot be called at exit, but is emptied when memory is
// short.
template <class T, size_t most_idle = 4>
class Pool {
public:
  // An idle T that suits, or else a new one.
  template <class Suits>
  static std::unique_ptr<T> take(clstream_device* device, const Suits& suits) {
    Pool& pool = instance();
    std::unique_lock lock(pool.mutex_);
    const auto found =
        std::ranges::find_if(pool.idle_, [&](auto& idle) { return idle->device == device && suits(*idle); });
    if (found == pool.idle_.end()) {
      lock.unlock();
      return std::make_unique<T>(device);
    }
    auto taken = std::move(*found);
    pool.idle_.erase(found);
    return taken;
  }

  static void give_back(std::unique_ptr<T> object) {
    Pool& pool = instance();
    const std::lock_guard lock(pool.mutex_);
    pool.idle_.insert(pool.idle_.begin(), std::move(object));
    if (pool.idle_.size() <= most_idle) return;
    object = std::move(pool.idle_.back());  // to die outside the lock
    pool.idle_.pop_back();
  }

  static void empty() {
    std::vector<std::unique_ptr<T>> doomed;
    const std::lock_guard lock(instance().mutex_);
    doomed.swap(instance().idle_);
  }

private:
  Pool() { check(clstream_on_memory_shortage(empty)); }

  static Pool& instance() {
    static Pool* const pool = new Pool;
    return *pool;
  }

  Mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
};

// Makes a Buffer or Pinned hold at least `bytes`. Its contents are lost.
template <class Memory>
void grow(Memory& memory, size_t bytes, clstream_device* device) {
  if (memory.size() >= bytes) return;
  memory = Memory(0, device);
  memory = Memory(bytes + bytes / 8, device);
}

}  // namespace clstream::extras
