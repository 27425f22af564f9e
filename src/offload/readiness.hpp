// The driver starts, and kernels compile or load, on a thread of their own while the program's own code serves.
#pragma once

#include <functional>

#include "offload/part.hpp"
#include "runtime/device.hpp"

namespace clstream::core {

// The kernels that a call needs. `build` may outlive the call.
struct Preparation {
  std::string name;
  std::function<void()> build = [] {};
};

// It was built for the device, so a start costs nothing more.
inline std::atomic<bool> has_program_own_driver = false;

// The first call of each begins the work, and waits up to so many seconds for it. If it has failed, they throw.

// Null until the default device has started. A CPU device is only found, and not opened.
Device* started_device(int ranks, double patience);
bool is_prepared(Device& device, const Preparation& preparation, double patience);

// It is begun in the background too, once that start has opened a GPU.
void after_start(void (*work)(Device&));

// Whether a job has wanted some of them on such a device before, and so has left them in the cache.
bool are_kernels_cached(const Device& device, const Part& part);
void note_kernels_cached(const Device& device, const Part& part);

// For a call that must have the device now.
Device& awaited_device(int ranks);
void await_preparation(Device& device, const Preparation& preparation);

}  // namespace clstream::core
