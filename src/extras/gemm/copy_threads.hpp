// Threads that share the copies between a host's arrays and pinned memory. One core manages a fifth of the bus's rate.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "base/thread.hpp"

namespace clstream::extras {

// It lives for one GEMM, so that no thread of ours outlasts a call.
class CopyThreads {
public:
  explicit CopyThreads(double bytes_to_copy) {
    constexpr double bytes_worth_a_thread = 3 << 20;
    constexpr int most_threads = 12;
    const core::Cores cores = core::cores_of_rank();
    const double wanted =
        std::min<double>(bytes_to_copy / bytes_worth_a_thread, std::min(core::count_of(cores), most_threads));
    helpers_.reserve(most_threads);
    try {
      for (int i = 2; i <= wanted; ++i) helpers_.emplace_back([this] { help(); }, cores);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
    }
  }

  ~CopyThreads() {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
    changed_.notify_all();
  }

  // Calls work(i) for each i below `count`, and returns when all are done. `work` must not throw.
  void for_each(int64_t count, const std::function<void(int64_t)>& work) {
    std::unique_lock lock(mutex_);
    work_ = &work;
    count_ = count;
    next_ = 0;
    changed_.notify_all();
    take_turns(lock);
    changed_.wait(lock, [&] { return busy_ == 0; });
  }

private:
  void help() {
    std::unique_lock lock(mutex_);
    while (!is_ending_) next_ < count_ ? take_turns(lock) : changed_.wait(lock);
  }

  // Turns are short, so that a thread which loses its core holds up little.
  void take_turns(std::unique_lock<std::mutex>& lock) {
    ++busy_;
    while (next_ < count_) {
      const int64_t first = next_;
      const int64_t end = next_ = std::min(first + 1 + count_ / 48, count_);
      lock.unlock();
      for (int64_t i = first; i < end; ++i) (*work_)(i);
      lock.lock();
    }
    if (--busy_ == 0) changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void(int64_t)>* work_ = nullptr;
  int64_t count_ = 0, next_ = 0;
  int busy_ = 0;
  bool is_ending_ = false;
  std::vector<core::Thread> helpers_;  // last, so that they end first
};

}  // namespace clstream::extras
