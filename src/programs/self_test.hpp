// Drivers' compilers have faults, so each kernel of ours passes a test on the device before it serves.
#pragma once

#include "programs/kernel.hpp"

namespace clstream::core {

// Whether the result is right. Nothing, if it is right but the test could not have shown a fault.
using SelfTest = std::function<std::optional<bool>(Stream&)>;

// Runs the test on a stream of its own, unless `source` has passed on this device and driver before.
// Throws CLSTREAM_BUILD_FAILED if it fails.
void require_self_test(Device& device, const Source& source, const SelfTest& test);

// The same for a source of one kernel, which test(kernel, stream) judges.
Kernel& self_tested_kernel(Device& device, const Source& source, const char* name, const auto& test) {
  Kernel& kernel = Kernel::get(device, source, name);
  require_self_test(device, source, [&](Stream& stream) { return test(kernel, stream); });
  return kernel;
}

}  // namespace clstream::core
