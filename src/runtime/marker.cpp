#include "runtime/marker.hpp"

#include <algorithm>
#include <set>

#include "runtime/backlog.hpp"
#include "runtime/summary.hpp"
#include "runtime/timeline.hpp"

namespace clstream::core {
namespace {

// On AMD, asking about a command that has not ended puts a marker in its queue, which drains the stream.
constexpr size_t commands_between_looks = 1024;

using OfAllStreams = Locked<std::set<UnconfirmedCommands*>, SharedMutex>;  // lock 5

}  // namespace

bool has_succeeded(const cl::Event& event) {
  const cl_int state = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  if (state < 0) throw cl::Error(state, "a queued command");
  return state == CL_COMPLETE;
}

UnconfirmedCommands::UnconfirmedCommands(Device& device) : device_(device) {
  state_of<OfAllStreams>(device).lock()->insert(this);
}

UnconfirmedCommands::~UnconfirmedCommands() { state_of<OfAllStreams>(device_).lock()->erase(this); }

void UnconfirmedCommands::add(cl::Event event) noexcept try {
  const auto events = events_.lock();
  events->push_back(std::move(event));
  if (events->size() % commands_between_looks == 0) drop_ended(*events);
} catch (...) {
  device_.mark_lost(current_failure());
}

void UnconfirmedCommands::drop_all_ended(const Device& device) noexcept {
  if (!may_hide_command_errors(device)) return;
  const auto all = state_of<OfAllStreams>(device).lock_shared();
  for (UnconfirmedCommands* commands : *all) commands->drop_ended(*commands->events_.lock());
}

// Threads that share a stream may add their events in another order than their commands, so the last would not do.
void UnconfirmedCommands::finish_all(Device& device) {
  std::vector<cl::Event> pending;
  for (const auto all = state_of<OfAllStreams>(device).lock_shared(); UnconfirmedCommands * commands : *all) {
    const auto events = commands->events_.lock();
    device.settle([&] { pending.insert(pending.end(), events->begin(), events->end()); });
  }
  confirm(device, [&] { std::ranges::for_each(pending, &cl::Event::wait); });
}

// The caller holds the lock, so that no other thread finds all well before the device is marked as lost.
void UnconfirmedCommands::drop_ended(std::deque<cl::Event>& events) try {
  while (!events.empty() && has_succeeded(events.front())) events.pop_front();
} catch (const cl::Error&) {
  device_.mark_lost(current_failure());
  events.clear();
}

void note_ended_commands(Device& device) noexcept {
  UnconfirmedCommands::drop_all_ended(device);
  write_ended_commands();
  time_ended_operations();
}

void refuse_wait_in_host_function() {
  require(!Backlog::is_any_on_this_thread(), "a host function must not wait for queued work");
}

bool Marker::reached() const {
  if (event() == nullptr && !later_event.valid()) return true;
  bool ended = false;
  await(*device, [&] { ended = !is_held() && (final_event()() == nullptr || has_succeeded(final_event())); });
  return ended;
}

void Marker::wait() const {
  if (event() == nullptr && !later_event.valid()) return;
  await(*device, [&] {
    if (final_event()() != nullptr) final_event().wait();
  });
}

double Marker::seconds_since(const Marker& start) const {
  require(device != nullptr && start.device == device, "both events must have been recorded, and on one device");
  require(timed && start.timed,
          "both events must be recorded on streams made with CLSTREAM_STREAM_TIMED, or on the default one");
  start.wait();
  wait();
  const cl_ulong nanoseconds = final_event().getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                               start.final_event().getProfilingInfo<CL_PROFILING_COMMAND_END>();
  return 1e-9 * static_cast<double>(static_cast<cl_long>(nanoseconds));
}

}  // namespace clstream::core
