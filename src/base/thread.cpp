#include "base/thread.hpp"

#include <pthread.h>

#include <csignal>
#include <memory>
#include <system_error>

namespace clstream::core {
namespace {

// Compilers recurse deeply, and under `ulimit -s unlimited` a thread would get only 2 MiB.
constexpr size_t thread_stack_bytes = 16 << 20;

void* run_and_delete(void* work) {
  (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(work)))();
  return nullptr;
}

}  // namespace

void start_thread(std::function<void()> work) {
  auto owned = std::make_unique<std::function<void()>>(std::move(work));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, thread_stack_bytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  // The thread inherits the mask.
  sigset_t all;
  sigset_t callers;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run_and_delete, owned.get());
  pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  static_cast<void>(owned.release());
}

}  // namespace clstream::core
