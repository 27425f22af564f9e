// A driver may end a command in error and still let clFinish and later markers succeed. Only the command's own event
// tells, so those are kept until they have been seen to end well.
#pragma once

#include "runtime/device.hpp"

namespace clstream {

// Not on NVIDIA, where an event adds half to the cost of a launch, and a failed command fails every later wait.
inline bool needs_watching(const Device& device) { return device.hardware().nvidia_sm == 0; }

// Throws cl::Error if the command has failed.
bool has_ended(const cl::Event& event);

// Both mark the device as lost if they find a command that has failed.
void watch_command(Device& device, cl_command_queue queue, cl::Event event) noexcept;
// Looks at every stream, since one may have waited for another.
void drop_ended_commands(Device& device) noexcept;

}  // namespace clstream
