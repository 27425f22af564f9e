// Threads of the library's own. They run on all of the rank's cores, and signals sent to the process never reach them.
// All is in the header, so that the extras can use it too.
#pragma once

#include <pthread.h>

#include <csignal>
#include <functional>
#include <memory>
#include <system_error>
#include <utility>

#include "base/cores.hpp"

namespace clstream::core {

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

  // A thread's own fault must still reach the host's handler: blocked, it would end the process at once.
  static sigset_t all_signals_but_faults() {
    sigset_t signals;
    sigfillset(&signals);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigdelset(&signals, fault);
    return signals;
  }

  static void* run_and_delete(void* work) {
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(work)))();
    return nullptr;
  }

  int create(std::function<void()>* work, const Cores& cores) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const cpu_set_t affinity = as_cpu_set(cores);
    if (cores.any()) pthread_attr_setaffinity_np(&attributes, sizeof affinity, &affinity);
    // The thread inherits the mask.
    const sigset_t blocked = all_signals_but_faults();
    sigset_t callers;
    pthread_sigmask(SIG_BLOCK, &blocked, &callers);
    const int error = pthread_create(&handle_, &attributes, run_and_delete, work);
    pthread_sigmask(SIG_SETMASK, &callers, nullptr);
    pthread_attr_destroy(&attributes);
    return error;
  }

  pthread_t handle_{};
  bool is_joinable_ = true;
};

inline void start_thread(std::function<void()> work) { Thread(std::move(work)).detach(); }

}  // namespace clstream::core
