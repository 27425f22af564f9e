// The host's maps on the device. They are known by their contents, so neither a reused address nor a change in place
// can bring back an old one.
#pragma once

#include "pw/kernels.hpp"
#include "pw/recent.hpp"

namespace clstream::pw {

// The plane waves of a call.
struct Waves {
  std::span<const int> map;  // for each wave, and perhaps then for each conjugate
  int count;
  double scale;
};

class Maps {
public:
  Maps(clstream_device* device, const Kernels& kernels) : device_(device), kernels_(kernels) {}

  // Both throw if an entry lies outside the spectrum's `points`.
  Span<int> points_by_entry(std::span<const int> map, size_t points) { return find(map, points).points; }
  Span<int> entries_by_point(std::span<const int> map, size_t points);

private:
  struct OnDevice {
    Buffer<int> points, entries;
  };

  OnDevice& find(std::span<const int> map, size_t points);

  clstream_device* device_;
  const Kernels& kernels_;
  // A grid has one or two, and a run has a grid for each level.
  Recent<std::array<uint64_t, 4>, OnDevice, 24> known_;
};

}  // namespace clstream::pw
