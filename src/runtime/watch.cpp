#include "runtime/watch.hpp"

namespace clstream {
namespace {

constexpr size_t commands_between_looks = 64;

struct Watched {
  std::mutex mutex;
  std::map<cl_command_queue, std::deque<cl::Event>> queues;
};

// The caller holds the lock, so that no other thread finds all well before the device is marked as lost.
void drop_ended(Device& device, std::deque<cl::Event>& events) {
  try {
    while (!events.empty() && has_ended(events.front())) events.pop_front();
  } catch (const cl::Error&) {
    device.mark_lost(current_failure());
    events.clear();
  }
}

}  // namespace

bool has_ended(const cl::Event& event) {
  const cl_int state = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  if (state < 0) throw cl::Error(state, "a queued command");
  return state == CL_COMPLETE;
}

void watch_command(Device& device, cl_command_queue queue, cl::Event event) noexcept try {
  auto& watched = state_of<Watched>(device);
  const std::lock_guard lock(watched.mutex);
  auto& events = watched.queues[queue];
  events.push_back(std::move(event));
  if (events.size() % commands_between_looks == 0) drop_ended(device, events);
} catch (...) {
  device.mark_lost(current_failure());
}

void drop_ended_commands(Device& device) noexcept {
  if (!needs_watching(device)) return;
  auto& watched = state_of<Watched>(device);
  const std::lock_guard lock(watched.mutex);
  for (auto& [queue, events] : watched.queues) drop_ended(device, events);
  std::erase_if(watched.queues, [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace clstream
