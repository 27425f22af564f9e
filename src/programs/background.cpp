#include "programs/background.hpp"

#include <condition_variable>
#include <deque>

#include "base/once.hpp"
#include "base/thread.hpp"
#include "runtime/compiler_use.hpp"

namespace clstream::core {
namespace {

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

void work_off_backlog() {
  while (const auto piece = take_piece()) attempt(piece);
}

}  // namespace

void in_background(std::function<void()> work) noexcept try {
  auto& backlog = immortal<Backlog>();
  const std::lock_guard lock(backlog.mutex);
  backlog.pieces.push_back(std::move(work));
  if (!backlog.has_thread) start_thread(work_off_backlog);
  backlog.has_thread = true;
} catch (const std::exception&) {
  return;
}

void wait_for_background() {
  auto& backlog = immortal<Backlog>();
  std::unique_lock lock(backlog.mutex);
  backlog.emptied.wait(lock, [&] { return !backlog.has_thread; });
}

}  // namespace clstream::core
