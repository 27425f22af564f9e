// Steps that a thread of their own takes one after another. The thread lives only while there are any.
#pragma once

#include <condition_variable>
#include <deque>

#include "base/thread.hpp"

namespace clstream::core {

class Backlog : public std::enable_shared_from_this<Backlog> {
public:
  // A step counts until it has been taken and destroyed.
  [[nodiscard]] bool is_empty() const { return taken_ == added_; }
  [[nodiscard]] bool is_on_this_thread() const { return of_this_thread == this; }
  static bool is_any_on_this_thread() { return of_this_thread != nullptr; }
  static bool is_any_pending() { return steps_of_all > 0; }

  // The step must not throw. `bytes` is the size of the data that it holds.
  void add(std::function<void()> step, size_t bytes) {
    const std::lock_guard lock(mutex_);
    steps_.push_back({{}, bytes + bytes_of_a_step});
    try {
      if (is_empty()) start_thread([self = shared_from_this()] { self->work_off(); });
    } catch (...) {
      steps_.pop_back();
      throw;
    }
    steps_.back().take = std::move(step);
    bytes_ += steps_.back().bytes;
    ++added_, ++steps_of_all;
  }

  // For the steps that have been added so far.
  void wait() {
    if (is_empty()) return;
    std::unique_lock lock(mutex_);
    moved_.wait(lock, [this, last = added_.load()] { return taken_ >= last; });
  }

  // Lets a long backlog shrink, but only while it moves: one of its steps may be waiting for the caller.
  void keep_pace() {
    std::unique_lock lock(mutex_);
    while (bytes_ > bytes_of_long_backlog && stuck_after_ != taken_ && !is_any_on_this_thread()) {
      if (!moves(lock, time_until_stuck)) stuck_after_ = taken_;
    }
  }

  // Waits until fewer steps are left. False if none has ended for that long.
  bool shrinks_below(size_t steps, std::chrono::seconds patience) {
    std::unique_lock lock(mutex_);
    while (added_ - taken_ >= steps) {
      if (!moves(lock, patience)) return false;
    }
    return true;
  }

private:
  struct Step {
    std::function<void()> take;
    size_t bytes;
  };

  void work_off() {
    of_this_thread = this;
    std::unique_lock lock(mutex_);
    while (!steps_.empty()) {
      Step step = std::move(steps_.front());
      steps_.pop_front();
      lock.unlock();
      std::exchange(step.take, nullptr)();
      lock.lock();
      bytes_ -= step.bytes;
      ++taken_, --steps_of_all;
      moved_.notify_all();
    }
  }

  bool moves(std::unique_lock<Mutex>& lock, std::chrono::seconds patience) {
    return moved_.wait_for(lock, patience, [this, before = taken_.load()] { return taken_ != before; });
  }

  static constexpr size_t bytes_of_a_step = 1 << 10;
  static constexpr size_t bytes_of_long_backlog = 128 << 20;
  static constexpr auto time_until_stuck = std::chrono::seconds(1);
  static inline thread_local const Backlog* of_this_thread = nullptr;
  static inline std::atomic<size_t> steps_of_all = 0;

  Mutex mutex_;
  std::condition_variable_any moved_;
  std::deque<Step> steps_;
  std::atomic<uint64_t> added_ = 0;
  std::atomic<uint64_t> taken_ = 0;
  std::optional<uint64_t> stuck_after_;
  size_t bytes_ = 0;
};

}  // namespace clstream::core
