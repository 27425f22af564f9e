// Values that are made on first use. A failed attempt leaves nothing behind, so the next use tries again.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <shared_mutex>

namespace clstream {

// The one T of the process. It is never destroyed: drivers cannot be called from static destructors, and hosts still
// free memory from theirs.
template <class T>
T& immortal() {
  static T* const object = new T();
  return *object;
}

template <class T>
class Once {
public:
  template <class Make>
  T& get(Make&& make) {
    if (!ready()) {
      const std::lock_guard lock(mutex_);
      if (!ready()) value_.emplace(make());
      ready_.store(true, std::memory_order_release);
    }
    return *value_;
  }
  [[nodiscard]] bool ready() const { return ready_.load(std::memory_order_acquire); }

private:
  std::atomic<bool> ready_ = false;
  std::mutex mutex_;
  std::optional<T> value_;
};

// A map that only grows, so that references into it stay valid without its lock.
template <class Key, class Value>
class Slots {
public:
  Value& operator[](const Key& key) {
    {
      const std::shared_lock lock(mutex_);
      if (const auto found = slots_.find(key); found != slots_.end()) return found->second;
    }
    const std::lock_guard lock(mutex_);
    return slots_[key];
  }

private:
  std::shared_mutex mutex_;
  std::map<Key, Value> slots_;
};

}  // namespace clstream
