// A driver's compiler takes over signals, starts children, ends the process when a disk or the memory is full, and does
// not survive an exit. So it runs in a process of its own, which ends when it has been idle for a few seconds.
#pragma once

#include "programs/source.hpp"
#include "runtime/device.hpp"

namespace clstream::core {

// Throws CLSTREAM_BUILD_FAILED with the log. Gives nothing if no other process can have the device.
std::optional<std::string> compile_apart(Device& device, const Source& source, const std::string& options);

}  // namespace clstream::core
