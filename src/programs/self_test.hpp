// Drivers' compilers have faults, so each kernel of ours passes a test on the device before it serves.
#pragma once

#include "programs/cache.hpp"
#include "programs/kernel.hpp"

namespace clstream::core {

// Whether the result is right. Nothing, if it is right but the test could not have shown a fault.
using SelfTest = std::function<std::optional<bool>(Stream&)>;

// Runs the test on a stream of its own, unless `source` has passed on this device and driver before.
// Throws CLSTREAM_BUILD_FAILED if it fails.
inline void require_self_test(Device& device, const Source& source, const SelfTest& test) {
  struct Passed : TriedOnce<bool> {};
  const std::string key = cache_key(device.hardware(), {"passed", source.text, source.options});
  state_of<GrowingMap<std::string, Passed>>(device)[key].get([&] {
    if (cache_load(key)) return true;
    Stream stream(device, {}, "self-test");
    const std::optional<bool> is_right = test(stream);
    // Only a pass is stored: a failure may have a passing cause, and would then slow every later run.
    if (is_right == true) cache_store(key, "");
    if (is_right != false) return true;
    fail(CLSTREAM_BUILD_FAILED, "{}{} does not work on {} with the driver {}: its self-test gave a wrong result",
         source.name, source.options, device.hardware().name, device.hardware().driver);
  });
}

// The same for a source of one kernel, which test(kernel, stream) judges.
Kernel& self_tested_kernel(Device& device, const Source& source, const char* name, const auto& test) {
  Kernel& kernel = Kernel::get(device, source, name);
  require_self_test(device, source, [&](Stream& stream) { return test(kernel, stream); });
  return kernel;
}

}  // namespace clstream::core
