// The one function that offers a host's call to the device. It decides, times, falls back, counts and warns.
#pragma once

#include <functional>

#include "offload/judge.hpp"
#include "offload/part.hpp"
#include "runtime/device.hpp"

namespace clstream::core {

struct Offer {
  Demand demand;
  std::function<void()> on_host;           // the program's own code, always on the caller's thread
  std::function<void(Device&)> on_device;  // if it throws, on_host must still be able to give the result
  // What must not be timed, such as a compile. False keeps this call on the host.
  std::function<bool(Device&)> prepare = [](Device&) { return true; };
  std::optional<double> fixed_share{};  // of the device, if the user has set one

  // For a divisible call. The first gives the device about that share, and on_host the rest, and returns the true
  // share. The second runs after both, and has the host do what the device has failed to.
  std::function<double(double)> divide{};
  std::function<void()> join{};
};

// The call is done when this returns. It gives the share that the device has had.
double offer(Part& part, const Offer& call);

// Says once why the part is left to the program's own code. What all ranks must have in common, only rank 0 says.
void warn_of_failure(Part& part, std::string_view cause, bool is_common);

}  // namespace clstream::core
