// What must happen only once: making a value on first use, or undoing something.
#pragma once

#include <map>

#include "base/locks.hpp"

namespace clstream::core {

// The base of a class whose destructor undoes something, and so must run only once.
struct Immovable {
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
};

// Calls a function at the end of its scope, also after a failure.
template <class Function>
class AtEnd : Immovable {
public:
  explicit AtEnd(Function function) : function_(std::move(function)) {}
  ~AtEnd() { function_(); }

private:
  Function function_;
};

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
    return value_.get([&]() -> T {
      if (failure_) throw Failure(*failure_);
      try {
        return make();
      } catch (const Failure& failure) {
        if (failure.is_lasting()) failure_ = failure;
        throw;
      }
    });
  }

private:
  Once<T> value_;
  std::optional<Failure> failure_;  // under the value's lock
};

// References into it stay valid without its lock.
template <class Key, class Value>
class GrowingMap {
public:
  // A new value is made from the arguments.
  Value& get(const Key& key, auto&&... arguments) {
    auto values = values_.lock_shared();
    if (const auto found = values->find(key); found != values->end()) return found->second;
    values.unlock();
    return values_.lock()->try_emplace(key, arguments...).first->second;
  }
  Value& operator[](const Key& key) { return get(key); }

private:
  Locked<std::map<Key, Value>, SharedMutex> values_;
};

}  // namespace clstream::core
