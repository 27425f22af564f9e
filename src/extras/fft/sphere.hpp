// The plane-wave pair. Along x it transforms only the sticks, which are the lines that hold a coefficient; along y
// only the planes that hold a stick; along z everything. What is known to be zero is neither written nor read.
#pragma once

#include <clstream/fft.h>

#include "operands.hpp"
#include "sweep.hpp"

namespace clstream::fft {

class Sphere {
public:
  Sphere(const Target& target, int flags, const int* sizes, const int* indices, int index_count);
  void to_real_space(clstream_stream* stream, int bands, const void* coefficients, int distance, void* grids) const;
  void from_real_space(clstream_stream* stream, int bands, void* grids, void* coefficients, int distance) const;

private:
  // Maps of an axis: the rows of the grid on the sphere's side of its sweep, and on the side of real space.
  struct Maps {
    Buffer<int> sparse, full;
  };

  void check_arguments(int bands, const void* coefficients, int distance, const void* grids) const;
  [[nodiscard]] Array mapped(const void* grids, const Buffer<int>& map) const { return {grids, {points_}, map.data()}; }

  Target target_;
  size_t points_ = 0, coefficients_ = 0, planes_ = 0;
  Maps x_maps_, y_maps_, z_maps_;
  std::shared_ptr<const Sweep> scatter_, gather_, along_y_, along_z_;
};

}  // namespace clstream::fft
