// The host's maps on the device. They are known by their contents, so neither a reused address nor a change in place
// can bring back an old one.
#pragma once

#include "offload/pw/kernels.hpp"
#include "offload/pw/recent.hpp"

namespace clstream::core::pw {

// The plane waves of a call.
struct Waves {
  std::span<const int> map;  // for each wave, and perhaps then for each conjugate
  int count;
  double scale;
};

class Maps {
public:
  explicit Maps(const Kernels& kernels) : kernels_(kernels) {}

  // Both throw if an entry lies outside the spectrum's `points`.
  Span<int> points_by_entry(std::span<const int> map, size_t points) { return find(map, points).points; }
  Span<int> entries_by_point(std::span<const int> map, size_t points);

private:
  struct OnDevice {
    Buffer<int> points, entries;
  };

  OnDevice& find(std::span<const int> map, size_t points);

  const Kernels& kernels_;
  // A grid has one or two, and a run has a grid for each level.
  Recent<std::array<uint64_t, 4>, OnDevice, 24> known_;
};

}  // namespace clstream::core::pw
