// Waits for queued work: up to a point in a stream, and so that no failed command goes unseen.
#pragma once

#include <future>

#include "runtime/device.hpp"

namespace clstream::core {

// Throws cl::Error if the command has failed.
bool has_succeeded(const cl::Event& event);

// Not NVIDIA's, where a failed command fails every later wait, and an event adds half to the cost of a launch.
inline bool may_hide_command_errors(const Device& device) { return device.hardware().nvidia_sm == 0; }

// A driver may end a command in error and still let clFinish and later markers succeed. Only the command's own event
// tells, so a stream keeps those until they have been seen to end well. One that has failed loses the device.
class UnconfirmedCommands {
public:
  explicit UnconfirmedCommands(Device& device);
  ~UnconfirmedCommands();

  void add(cl::Event event) noexcept;
  // Of every stream, since one may have waited for another.
  static void drop_all_ended(const Device& device) noexcept;
  // Waits for the commands that the driver has got, on all streams of a device that keeps their events.
  static void finish_all(Device& device);

private:
  void drop_ended(std::deque<cl::Event>& events);

  Device& device_;
  Locked<std::deque<cl::Event>> events_;  // lock 5, after that of the device's list of us
};

// Also on a lost device, whose timeline should show what led up to the loss.
void note_ended_commands(Device& device) noexcept;

// The stream that it waited for might be waiting for it.
void refuse_wait_in_host_function();

// Closed streams included. Unless it returns true, commands may still be running.
bool drain_all_streams(const Device& device);

// Runs a driver call that waits for commands, and throws if any that has ended has failed.
void confirm(Device& device, const auto& wait) {
  device.settle(wait);
  note_ended_commands(device);
  device.require_alive();
}

// The same for a wait that the host has asked for.
void await(Device& device, const auto& wait) try {
  refuse_wait_in_host_function();
  confirm(device, wait);
} catch (const Failure&) {
  // The caller may go on to free host memory that queued work still uses.
  if (device.is_lost() && !is_forked()) drain_all_streams(device);
  throw;
}

// One without an event has been reached from the start.
struct Marker {
  Device* device = nullptr;
  cl::Event event;
  bool timed = false;
  std::shared_future<cl::Event> later_event{};  // in its place, if the marker had to wait behind a host function

  [[nodiscard]] bool is_held() const {
    return later_event.valid() && later_event.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  }
  // Waits until the marker is held no more.
  [[nodiscard]] const cl::Event& final_event() const { return later_event.valid() ? later_event.get() : event; }

  [[nodiscard]] bool reached() const;
  void wait() const;
  [[nodiscard]] double seconds_since(const Marker& start) const;
};

}  // namespace clstream::core
