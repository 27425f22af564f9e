#include "runtime/backlog.hpp"

#include "base/thread.hpp"

namespace clstream::core {
namespace {

constexpr size_t bytes_of_a_step = 1 << 10;
constexpr size_t bytes_of_long_backlog = 128 << 20;
constexpr auto time_until_stuck = std::chrono::seconds(1);

}  // namespace

void Backlog::add(std::function<void()> step, size_t bytes) {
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

void Backlog::work_off() {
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

void Backlog::wait() {
  if (is_empty()) return;
  std::unique_lock lock(mutex_);
  moved_.wait(lock, [this, last = added_.load()] { return taken_ >= last; });
}

bool Backlog::moves(std::unique_lock<Mutex>& lock, std::chrono::seconds patience) {
  return moved_.wait_for(lock, patience, [this, before = taken_.load()] { return taken_ != before; });
}

void Backlog::keep_pace() {
  std::unique_lock lock(mutex_);
  while (bytes_ > bytes_of_long_backlog && stuck_after_ != taken_ && !is_any_on_this_thread()) {
    if (!moves(lock, time_until_stuck)) stuck_after_ = taken_;
  }
}

bool Backlog::shrinks_below(size_t steps, std::chrono::seconds patience) {
  std::unique_lock lock(mutex_);
  while (added_ - taken_ >= steps) {
    if (!moves(lock, patience)) return false;
  }
  return true;
}

}  // namespace clstream::core
