#include "runtime/command_errors.hpp"

#include <algorithm>
#include <set>

#include "runtime/marker.hpp"

namespace clstream::core {
namespace {

// On AMD, asking about a command that has not ended puts a marker in its queue, which drains the stream.
constexpr size_t commands_between_looks = 1024;

struct OfAllStreams {
  SharedMutex mutex;  // lock 6
  std::set<UnconfirmedCommands*> all;
};

}  // namespace

bool has_ended(const cl::Event& event) {
  const cl_int state = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  if (state < 0) throw cl::Error(state, "a queued command");
  return state == CL_COMPLETE;
}

UnconfirmedCommands::UnconfirmedCommands(Device& device) : device_(device) {
  const std::lock_guard lock(state_of<OfAllStreams>(device).mutex);
  state_of<OfAllStreams>(device).all.insert(this);
}

UnconfirmedCommands::~UnconfirmedCommands() {
  const std::lock_guard lock(state_of<OfAllStreams>(device_).mutex);
  state_of<OfAllStreams>(device_).all.erase(this);
}

void UnconfirmedCommands::add(cl::Event event) noexcept try {
  const std::lock_guard lock(mutex_);
  events_.push_back(std::move(event));
  if (events_.size() % commands_between_looks == 0) drop_ended();
} catch (...) {
  device_.mark_lost(current_failure());
}

void UnconfirmedCommands::drop_all_ended(const Device& device) noexcept {
  if (!may_hide_command_errors(device)) return;
  const std::shared_lock lock(state_of<OfAllStreams>(device).mutex);
  for (UnconfirmedCommands* commands : state_of<OfAllStreams>(device).all) {
    const std::lock_guard own_lock(commands->mutex_);
    commands->drop_ended();
  }
}

void UnconfirmedCommands::finish_all(Device& device) {
  std::vector<cl::Event> latest;
  std::shared_lock lock(state_of<OfAllStreams>(device).mutex);
  for (UnconfirmedCommands* commands : state_of<OfAllStreams>(device).all) {
    const std::lock_guard own_lock(commands->mutex_);
    if (!commands->events_.empty()) device.settle([&] { latest.push_back(commands->events_.back()); });
  }
  lock.unlock();
  confirm(device, [&] { std::ranges::for_each(latest, &cl::Event::wait); });
}

// The caller holds the lock, so that no other thread finds all well before the device is marked as lost.
void UnconfirmedCommands::drop_ended() try {
  while (!events_.empty() && has_ended(events_.front())) events_.pop_front();
} catch (const cl::Error&) {
  device_.mark_lost(current_failure());
  events_.clear();
}

}  // namespace clstream::core
