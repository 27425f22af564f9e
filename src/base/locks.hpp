// Locks that know of forks. No driver works in the child of a process that has started it, and a lock that another
// thread held at the fork would stay held there for ever.
#pragma once

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "base/error.hpp"

namespace clstream::core {

inline std::atomic<bool> forked_after_start = false;

inline bool is_forked() { return forked_after_start.load(std::memory_order_relaxed); }

// Before the first call of a driver.
inline void note_later_forks() {
  static std::atomic<bool> is_noting = false;
  if (!is_noting) is_noting = pthread_atfork(nullptr, nullptr, [] { forked_after_start = true; }) == 0;
}

inline void refuse_if_forked() {
  if (is_forked())
    fail(CLSTREAM_DEVICE_LOST, "OpenCL does not work in a forked process: fork before its first use, or exec");
}

// All locks of the core are of this kind, which throws where it might hang.
template <class Lock>
struct RefusedAfterFork : Lock {
  void lock() { refuse_if_forked(), Lock::lock(); }
  void lock_shared() { refuse_if_forked(), Lock::lock_shared(); }
};
using Mutex = RefusedAfterFork<std::mutex>;
using SharedMutex = RefusedAfterFork<std::shared_mutex>;

// A value that can be reached only under its lock.
template <class T, class Lock = Mutex>
class Locked {
public:
  // It holds the lock for as long as it lives.
  template <class Hold>
  struct Access : Hold {
    T& value;
    T& operator*() const { return value; }
    T* operator->() const { return &value; }
  };

  Access<std::unique_lock<Lock>> lock() { return {std::unique_lock(mutex_), value_}; }
  Access<std::shared_lock<Lock>> lock_shared() { return {std::shared_lock(mutex_), value_}; }

private:
  Lock mutex_;
  T value_{};
};

}  // namespace clstream::core
