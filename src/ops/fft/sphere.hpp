// The plane-wave pair. Along x it transforms only the sticks, along y only the planes that hold one, and along z
// everything. What is known to be zero is neither written nor read.
#pragma once

#include <clstream/fft.h>

#include "ops/fft/operands.hpp"
#include "ops/fft/sticks.hpp"
#include "ops/fft/sweep.hpp"

namespace clstream::core::fft {

struct Bands {
  size_t count;
  Region coefficients;
  size_t distance;
  Region grids;
};

// What differs between complex and real grids.
class SphereSweeps {
public:
  SphereSweeps() = default;
  SphereSweeps(const SphereSweeps&) = delete;
  SphereSweeps& operator=(const SphereSweeps&) = delete;
  virtual ~SphereSweeps() = default;

  virtual void to_real_space(Scratch& scratch, const Bands& bands) const = 0;
  virtual void from_real_space(Scratch& scratch, const Bands& bands) const = 0;
};

// The points lie in the grid and count from 0. Messages count from `base`.
std::unique_ptr<const SphereSweeps> complex_sweeps(const Target& target, Sizes sizes, const Indices& points, int base);
std::unique_ptr<const SphereSweeps> real_sweeps(const Target& target, Sizes sizes, const Indices& points, int base);

class Sphere {
public:
  Sphere(const Target& target, int flags, const int* sizes, const int* indices, int index_count);
  // Backward leads to real space.
  void run(Stream& stream, Direction direction, int bands, const void* coefficients, int distance,
           const void* grids) const;

private:
  [[nodiscard]] Bands checked(int bands, const void* coefficients, int distance, const void* grids) const;

  Target target_;
  size_t points_ = 0, coefficients_ = 0;
  std::unique_ptr<const SphereSweeps> sweeps_;
};

}  // namespace clstream::core::fft
