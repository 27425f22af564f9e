#include "runtime/marker.hpp"

#include "runtime/backlog.hpp"
#include "runtime/command_errors.hpp"
#include "runtime/operations.hpp"
#include "runtime/timeline.hpp"

namespace clstream::core {

void note_ended_commands(Device& device) noexcept {
  UnconfirmedCommands::drop_all_ended(device);
  write_ended_commands();
  time_ended_operations();
}

void refuse_wait_in_host_function() {
  require(!Backlog::is_any_on_this_thread(), "a host function must not wait for queued work");
}

bool Marker::is_held() const {
  return later_event.valid() && later_event.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

bool Marker::reached() const {
  if (event() == nullptr && !later_event.valid()) return true;
  bool ended = false;
  await(*device, [&] { ended = !is_held() && (final_event()() == nullptr || has_ended(final_event())); });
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

void Event::record(Marker latest) {
  const std::lock_guard lock(mutex_);
  std::swap(marker_, latest);
}

Marker Event::marker() {
  const std::lock_guard lock(mutex_);
  return marker_;
}

}  // namespace clstream::core
