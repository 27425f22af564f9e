// The timeline of CLSTREAM_TRACE, in Chrome's trace format.
#pragma once

#include "runtime/opencl.hpp"

namespace clstream::core {

struct TimelineLabel {
  std::string name;
  const char* category;
  std::string shape{};
  size_t bytes = 0;
  double flops = 0;
  cl::Event first{};  // if the span begins with an earlier command
};

inline auto labelled(const char* name, const char* category, size_t bytes = 0) {
  return [=] { return TimelineLabel{.name = name, .category = category, .bytes = bytes}; };
}

// In nanoseconds of the device's clock.
struct DeviceTimes {
  cl_ulong start, end;
};

// Of the commands from `first` to `last`, which have ended. For a wait that had nothing to wait for, NVIDIA's driver
// tells zeros, or an end before the start. Then there are none.
std::optional<DeviceTimes> device_times(const cl::Event& first, const cl::Event& last);

// Whether there is a timeline. The first call opens its file, and throws if it cannot.
bool has_timeline();

// A track for one stream.
int add_timeline_track(const std::string& name, int device);
// Never throws, since the command is already queued.
void add_to_timeline(int track, const TimelineLabel& label, const cl::Event& event) noexcept;
// Work that this thread has just ended.
void add_host_work_to_timeline(const TimelineLabel& label, double seconds);
// Writes out the commands that have ended. At exit the driver cannot be asked any more, so every wait calls this.
void write_ended_commands() noexcept;

}  // namespace clstream::core
