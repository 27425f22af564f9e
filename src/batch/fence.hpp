// Keeps a list that only the device has within its arrays. To look at it from the host would mean a wait.
#pragma once

#include "batch/job.hpp"
#include "programs/kernel.hpp"

namespace clstream::core {

class Fence {
public:
  explicit Fence(Device& device);
  // Throws if it does not work.
  static const Fence& of(Device& device);
  // Points the job at a harmless copy of its records, in the scratch memory of the stream's claimed workspace.
  void confine(Stream& stream, Job& job) const;

private:
  bool confines_rightly(Stream& stream) const;

  Source source_;
  Kernel& kernel_;
};

}  // namespace clstream::core
