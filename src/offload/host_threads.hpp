// Threads that share a pass over host memory. One core manages a tenth to a fifth of the bus's rate.
#pragma once

#include <climits>
#include <condition_variable>

#include "base/thread.hpp"

namespace clstream::core {

// Calls work(i) for each i below a count, and returns when all are done. `work` must not throw.
using Piecework = std::function<void(size_t)>;
using ForEach = std::function<void(size_t count, const Piecework& work)>;

// On the host's own OpenMP threads, which are as many as the rank has cores, are bound to them, and are often still
// awake. A host without OpenMP gets GCC's.
void for_each_in_openmp(size_t count, const Piecework& work);

bool is_in_parallel_region();
// Those that the host's libraries compute with, if so many ranks share the node.
int threads_of_host(int ranks);

// For a caller beside which the host's threads are at work. They live for one call, so that none of ours outlasts it.
class CopyThreads {
public:
  explicit CopyThreads(double bytes_to_copy, int most = INT_MAX);
  ~CopyThreads();

  void for_each(size_t count, const Piecework& work);

private:
  void help();
  void take_turns(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable changed_;
  const Piecework* work_ = nullptr;
  size_t count_ = 0, next_ = 0;
  int busy_ = 0;
  bool is_ending_ = false;
  std::vector<Thread> helpers_;  // last, so that they end first
};

}  // namespace clstream::core
