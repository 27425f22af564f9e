#include "programs/background.hpp"

#include <condition_variable>
#include <deque>

#include "base/thread.hpp"
#include "runtime/device.hpp"
#include "runtime/driver_guards.hpp"

namespace clstream::core {
namespace {

struct BackgroundWork {
  std::condition_variable_any emptied;
  std::deque<std::function<void()>> pieces;
  bool has_thread = false;

  static auto lock() { return immortal<Locked<BackgroundWork>>().lock(); }
};

// Empty if there is none, and then the thread must end.
std::function<void()> take_piece() {
  const auto waiting = BackgroundWork::lock();
  if (waiting->pieces.empty()) {
    waiting->has_thread = false;
    waiting->emptied.notify_all();
    return {};
  }
  auto piece = std::move(waiting->pieces.front());
  waiting->pieces.pop_front();
  return piece;
}

void attempt(const std::function<void()>& piece) try {
  const CompilerUse until_its_end;
  piece();
} catch (const std::exception&) {
  return;  // if the cause lasts, the host meets it in a call of its own
}

void work_off_pieces() {
  while (const auto piece = take_piece()) attempt(piece);
}

// Such a driver gets no second thread from us.
bool must_wait_to_be_asked() {
  return std::ranges::any_of(visible_devices(),
                             [](const Device& device) { return device.hardware().serves_one_thread(); });
}

}  // namespace

void in_background(std::function<void()> work) noexcept try {
  const bool may_start = !must_wait_to_be_asked();
  const auto waiting = BackgroundWork::lock();
  waiting->pieces.push_back(std::move(work));
  if (!waiting->has_thread && may_start) start_thread(work_off_pieces), waiting->has_thread = true;
} catch (const std::exception&) {
  return;
}

void build_side_by_side(const std::vector<std::function<void()>>& builds) {
  const bool has_idle_cores = !is_gpu_shared && count_of(cores_of_rank()) > 1;
  if (builds.size() > 1 && has_idle_cores && !must_wait_to_be_asked()) return side_by_side(builds);
  for (const auto& build : builds) build();
}

void wait_for_background() {
  auto waiting = BackgroundWork::lock();
  if (!waiting->has_thread && !waiting->pieces.empty()) {
    waiting->has_thread = true;
    waiting.unlock();
    return work_off_pieces();
  }
  waiting->emptied.wait(waiting, [&] { return !waiting->has_thread; });
}

}  // namespace clstream::core
