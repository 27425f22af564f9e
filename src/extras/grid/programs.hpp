// The programs of a device. Their number depends on the degrees and the shapes of cell that occur, and on nothing else.
#pragma once

#include <clstream/clstream.hpp>
#include <optional>

namespace clstream::grid {

enum class Family { gpu, cpu };

// Follows CLSTREAM_KERNELS, whose "portable" means the GPU family.
Family family_of(clstream_device* device);
inline const char* name_of(Family family) { return family == Family::cpu ? "cpu" : "gpu"; }

// PoCL hands its first thread more than a fair share of the groups, and compiles anew for a wider launch.
inline Grid cpu_workers(clstream_device* device) { return {size_t{32} * device_info(device).compute_units, 1}; }

// A way to map polynomials to points.
struct Variant {
  int method;
  int degree;  // to which it pads them, unless the method is direct
  bool reproducible;

  // The cheapest one that serves.
  static Variant serving(int method, int degree, bool reproducible);
  // It serves any task, and stands in for one that fails.
  static Variant general(bool reproducible);

  [[nodiscard]] int padded(int needed) const;
  auto operator<=>(const Variant&) const = default;
};

struct Kernels {
  Family family;
  Variant variant;
  Kernel decontract, contract;
  Kernel collocate, integrate;
  std::optional<Kernel> sum_copies;  // of the CPU family
  std::optional<Kernel> join_words;  // if reproducible
};

// They have not been tested yet.
Kernels build_kernels(clstream_device* device, Variant variant);

}  // namespace clstream::grid
