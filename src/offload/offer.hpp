// The one function that offers a host's call to the device. It decides, times, verifies, falls back, counts and warns.
#pragma once

#include "offload/attempt.hpp"

namespace clstream::core {

struct Offer {
  Request request;
  std::function<void()> on_host;                   // the program's own code, always on the caller's thread
  std::function<void(Device&)> on_device;          // if it throws, on_host must still be able to give the result
  std::function<std::vector<Result>()> results{};  // for --verify

  // For a divisible call. The first gives the device about that share, and on_host the rest, and returns the true
  // share. The second runs after both, and has the host do what the device has failed to.
  std::function<double(double)> divide{};
  std::function<void()> join{};

  // For a call whose results cannot be compared element by element. on_device then leaves them aside. The first has the
  // program's own code run too, which on_host must not do again, and judges both. The second hands them over.
  std::function<Difference()> verify{};
  std::function<void()> deliver{};
};

// The call is done when this returns. It gives the share that the device has had.
double offer(Part& part, const Offer& call);

}  // namespace clstream::core
