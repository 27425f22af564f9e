// The programs of a device. Their number depends on the degrees and the shapes of cell that occur, and on nothing else.
#pragma once

#include "programs/kernel.hpp"

namespace clstream::core::grid {

// Follows CLSTREAM_KERNELS, whose "portable" means the kernels for GPUs.
bool takes_cpu_kernels(Device& device);

// PoCL hands its first thread more than a fair share of the groups, and compiles anew for a wider launch.
inline Grid cpu_workers(const Device& device) { return {size_t{32} * device.hardware().compute_units, 1}; }

// A way to map polynomials to points.
struct Scheme {
  int method;
  int degree;  // to which it pads them, unless the method is direct
  bool reproducible;

  // The cheapest one that serves.
  static Scheme serving(int method, int degree, bool reproducible);
  // It serves any task, and stands in for one that fails.
  static Scheme general(bool reproducible);

  [[nodiscard]] int padded(int needed) const;
  auto operator<=>(const Scheme&) const = default;
};

struct Kernels {
  bool are_for_cpu;
  Scheme scheme;
  Kernel *decontract, *contract;
  Kernel *collocate, *integrate;
  Kernel* sum_copies;  // on a CPU
  Kernel* join_words;  // if reproducible
};

// The two programs of a scheme. Many schemes share the one for the pairs.
Source pairs_source(Device& device, Scheme scheme);
Source points_source(Device& device, Scheme scheme);
// They have not been tested yet.
Kernels build_kernels(Device& device, Scheme scheme);

}  // namespace clstream::core::grid
