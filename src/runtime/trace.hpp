// The timeline of CLSTREAM_TRACE, in Chrome's trace format.
#pragma once

#include <chrono>
#include <string>

#include "runtime/opencl.hpp"

namespace clstream {

struct TraceLabel {
  std::string name;
  const char* category;
  std::string shape{};
  size_t bytes = 0;
};

// Whether there is a timeline. The first call opens its file, and throws if it cannot.
bool is_tracing();

// A track for one stream.
int add_trace_track(const std::string& name, int device);
// Never throws, since the command is already queued.
void trace_command(int track, const TraceLabel& label, const cl::Event& event) noexcept;
// Work that this thread has just ended.
void trace_host_work(const TraceLabel& label, std::chrono::duration<double> time);
// Writes out the commands that have ended. At exit the driver cannot be asked any more, so every wait calls this.
void collect_trace() noexcept;

}  // namespace clstream
