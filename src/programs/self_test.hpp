// An atomics method or a batch kernel is used only after it has passed a test on the device.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "programs/source.hpp"
#include "runtime/stream.hpp"

namespace clstream::core {

// Runs `gives_right_result` on a stream of its own, unless `source` has passed on this device and driver before.
// Returns why the path cannot be used, or nothing if it can.
std::optional<std::string> self_test(Device& device, const Source& source,
                                     const std::function<bool(Stream&)>& gives_right_result);

}  // namespace clstream::core
