// Values that are made on first use.
#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <variant>

#include "base/fork.hpp"

namespace clstream::core {

// The one T of the process. It is never destroyed: drivers cannot be called from static destructors, and hosts still
// free memory from theirs.
template <class T>
T& immortal() {
  static T* const object = new T();
  return *object;
}

// A failed attempt leaves nothing behind, so the next use tries again.
template <class T>
class Once {
public:
  T& get(const auto& make) {
    if (!ready()) {
      const std::lock_guard lock(mutex_);
      if (!ready()) value_.emplace(make());
      ready_.store(true, std::memory_order_release);
    }
    return *value_;
  }
  [[nodiscard]] const T& value() const { return value_.value(); }
  [[nodiscard]] bool ready() const { return ready_.load(std::memory_order_acquire); }

private:
  std::atomic<bool> ready_ = false;
  Mutex mutex_;  // lock 1 where making the value compiles
  std::optional<T> value_;
};

// For what takes a compile. A failure that would only come again is kept, and thrown at each use.
template <class T>
class TriedOnce {
public:
  T& get(const auto& make) {
    auto& outcome = outcome_.get([&]() -> std::variant<T, Failure> {
      try {
        return make();
      } catch (const Failure& failure) {
        if (!failure.is_lasting()) throw;
        return failure;
      }
    });
    if (const auto* failure = std::get_if<Failure>(&outcome)) throw Failure(*failure);
    return std::get<T>(outcome);
  }

private:
  Once<std::variant<T, Failure>> outcome_;
};

// References into it stay valid without its lock.
template <class Key, class Value>
class GrowingMap {
public:
  // A new value is made from the arguments.
  Value& get(const Key& key, auto&&... arguments) {
    {
      const std::shared_lock lock(mutex_);
      if (const auto found = values_.find(key); found != values_.end()) return found->second;
    }
    const std::lock_guard lock(mutex_);
    return values_.try_emplace(key, arguments...).first->second;
  }
  Value& operator[](const Key& key) { return get(key); }

private:
  SharedMutex mutex_;
  std::map<Key, Value> values_;
};

}  // namespace clstream::core
