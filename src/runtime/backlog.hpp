// Steps that a thread of their own takes one after another. The thread lives only while there are any.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>

#include "base/fork.hpp"

namespace clstream::core {

class Backlog : public std::enable_shared_from_this<Backlog> {
public:
  // A step counts until it has been taken and destroyed.
  [[nodiscard]] bool is_empty() const { return taken_ == added_; }
  [[nodiscard]] bool is_on_this_thread() const { return of_this_thread == this; }
  static bool is_any_on_this_thread() { return of_this_thread != nullptr; }
  static bool is_any_pending() { return steps_of_all > 0; }

  // The step must not throw. `bytes` is the size of the data that it holds.
  void add(std::function<void()> step, size_t bytes);
  // For the steps that have been added so far.
  void wait();
  // Lets a long backlog shrink, but only while it moves: one of its steps may be waiting for the caller.
  void keep_pace();
  // Waits until fewer steps are left. False if none has ended for that long.
  bool shrinks_below(size_t steps, std::chrono::seconds patience);

private:
  struct Step {
    std::function<void()> take;
    size_t bytes;
  };

  void work_off();
  bool moves(std::unique_lock<Mutex>& lock, std::chrono::seconds patience);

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
