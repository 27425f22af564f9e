// A point in a stream, and waits for queued work. An event is the latest marker that was recorded.
#pragma once

#include <future>

#include "runtime/device.hpp"

namespace clstream::core {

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

  [[nodiscard]] bool is_held() const;
  // Waits until the marker is held no more.
  [[nodiscard]] const cl::Event& final_event() const { return later_event.valid() ? later_event.get() : event; }

  [[nodiscard]] bool reached() const;
  void wait() const;
  [[nodiscard]] double seconds_since(const Marker& start) const;
};

class Event {
public:
  void record(Marker latest);
  Marker marker();

private:
  Mutex mutex_;
  Marker marker_;
};

}  // namespace clstream::core
