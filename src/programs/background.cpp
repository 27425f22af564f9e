#include "programs/background.hpp"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <deque>

#include "base/once.hpp"
#include "runtime/compiler_use.hpp"

namespace clstream::core {
namespace {

// Compilers recurse deeply, and under `ulimit -s unlimited` a thread would get only 2 MiB.
constexpr size_t stack_bytes = 16 << 20;

struct Backlog {
  Mutex mutex;
  std::condition_variable_any emptied;
  std::deque<std::function<void()>> pieces;
  bool has_thread = false;
};

// Empty if there is none, and then the thread must end.
std::function<void()> take_piece() {
  auto& backlog = immortal<Backlog>();
  const std::lock_guard lock(backlog.mutex);
  if (backlog.pieces.empty()) {
    backlog.has_thread = false;
    backlog.emptied.notify_all();
    return {};
  }
  auto piece = std::move(backlog.pieces.front());
  backlog.pieces.pop_front();
  return piece;
}

void attempt(const std::function<void()>& piece) try {
  const CompilerUse until_its_end(false);
  piece();
} catch (const std::exception&) {
  return;  // if the cause lasts, the host meets it in a call of its own
}

void* work_off_backlog(void* /*nothing*/) {
  while (const auto piece = take_piece()) attempt(piece);
  return nullptr;
}

// It inherits a mask that keeps the host's signals, and their handlers, on the host's threads.
bool start_thread() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  sigset_t all;
  sigset_t callers;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, work_off_backlog, nullptr);
  pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  pthread_attr_destroy(&attributes);
  return error == 0;
}

}  // namespace

void in_background(std::function<void()> work) noexcept try {
  auto& backlog = immortal<Backlog>();
  const std::lock_guard lock(backlog.mutex);
  backlog.pieces.push_back(std::move(work));
  if (!backlog.has_thread) backlog.has_thread = start_thread();
} catch (const std::exception&) {
  return;
}

void wait_for_background() {
  auto& backlog = immortal<Backlog>();
  std::unique_lock lock(backlog.mutex);
  backlog.emptied.wait(lock, [&] { return !backlog.has_thread; });
}

}  // namespace clstream::core
