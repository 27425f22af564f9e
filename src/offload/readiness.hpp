// The driver starts, and kernels compile or load, on a thread of their own while the program's own code serves.
#pragma once

#include <functional>

#include "runtime/device.hpp"

namespace clstream::core {

// The kernels that a call needs. `build` may outlive the call.
struct Preparation {
  std::string name;
  std::function<void()> build = [] {};
};

// The first call of each begins the work, and waits up to so many seconds for it. If it has failed, they throw.

// Null until the default device has started. A CPU device is only found, and not opened.
Device* started_device(int ranks, double patience);
bool is_prepared(Device& device, const Preparation& preparation, double patience);

// For a call that must have the device now.
Device& awaited_device(int ranks);
void await_preparation(Device& device, const Preparation& preparation);

}  // namespace clstream::core
