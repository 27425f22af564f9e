// Threads of the library's own. They run on all of the rank's cores, and signals sent to the process never reach them.
#pragma once

#include <pthread.h>

#include <csignal>
#include <functional>
#include <future>
#include <system_error>
#include <vector>

#include "base/cores.hpp"
#include "base/once.hpp"

namespace clstream::core {

// Hold one while we or a driver may start threads. They inherit the mask, and so never take a signal that is meant for
// the host. One that arrives meanwhile is only put off.
class SignalsBlocked : Immovable {
public:
  // A thread's own fault must still reach the host's handler: blocked, it would end the process at once.
  explicit SignalsBlocked(std::initializer_list<int> spared = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) {
    sigset_t signals;
    sigfillset(&signals);
    for (const int number : spared) sigdelset(&signals, number);
    pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
  sigset_t before_{};
};

// A thread that was cancelled inside a driver would leave it locked. It ends at its next chance afterwards.
class CancellingDeferred {
public:
  CancellingDeferred() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  ~CancellingDeferred() { pthread_setcancelstate(before_, nullptr); }

private:
  int before_ = 0;
};

inline thread_local bool is_own_thread = false;

// Its end waits for the work, which must not throw.
class Thread {
public:
  // Throws std::system_error if it cannot start.
  explicit Thread(std::function<void()> work, const Cores& cores = cores_of_rank()) {
    auto owned = std::make_unique<std::function<void()>>(std::move(work));
    // A sandbox may forbid the choice of cores.
    const int error = create(owned.get(), cores) == 0 ? 0 : create(owned.get(), {});
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
    static_cast<void>(owned.release());
  }
  Thread(Thread&& other) noexcept : handle_(other.handle_), is_joinable_(std::exchange(other.is_joinable_, false)) {}
  ~Thread() {
    if (is_joinable_) pthread_join(handle_, nullptr);
  }

  void detach() {
    if (std::exchange(is_joinable_, false)) pthread_detach(handle_);
  }

private:
  // Compilers recurse deeply, and under `ulimit -s unlimited` a thread would get only 2 MiB.
  static constexpr size_t stack_bytes = 16 << 20;

  static void* run_and_delete(void* work) {
    is_own_thread = true;
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(work)))();
    return nullptr;
  }

  int create(std::function<void()>* work, const Cores& cores) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const cpu_set_t affinity = as_cpu_set(cores);
    if (cores.any()) pthread_attr_setaffinity_np(&attributes, sizeof affinity, &affinity);
    const SignalsBlocked blocked;
    const int error = pthread_create(&handle_, &attributes, run_and_delete, work);
    pthread_attr_destroy(&attributes);
    return error;
  }

  pthread_t handle_{};
  bool is_joinable_ = true;
};

inline void start_thread(std::function<void()> work) { Thread(std::move(work)).detach(); }

// Does the first piece of work on this thread, and meanwhile each other on one of its own, if that can start.
// All are tried, and then the first failure is thrown.
inline void side_by_side(const std::vector<std::function<void()>>& pieces) {
  std::vector<std::future<void>> outcomes;
  std::vector<Thread> threads;
  outcomes.reserve(pieces.size());
  for (size_t i = 1; i < pieces.size(); ++i) {
    auto& outcome = outcomes.emplace_back(std::async(std::launch::deferred, pieces[i]));
    try {
      threads.emplace_back([&outcome] { outcome.wait(); });
    } catch (const std::system_error&) {
      outcome.wait();
    }
  }
  if (!pieces.empty()) pieces.front()();
  threads.clear();
  for (auto& outcome : outcomes) outcome.get();
}

}  // namespace clstream::core
