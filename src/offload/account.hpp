// What the job's report and its user learn of the calls.
#pragma once

#include "offload/job.hpp"
#include "runtime/device.hpp"

namespace clstream::core {

// A call that has ended.
struct Entry {
  double share;   // of the device
  Reason reason;  // if that is 0
  CallTimes times;
  int ranks = 1;                         // of this node, that have made it together
  std::optional<double> host_seconds{};  // that the program's own code would have taken
  double overhead_seconds = 0;           // for deciding and verifying
  const Device* device = nullptr;
};

void book(Tally& tally, const Entry& entry);

// For a call from which there is nothing to learn.
void count_kept(Part& part, Reason why, double seconds);

// Says once for the job why the part is left to the program's own code. What all ranks must have in common, only the
// first rank's node says.
void warn_of(Part& part, Reason reason, std::string_view cause, bool is_common);

}  // namespace clstream::core
