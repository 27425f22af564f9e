#include "ops/fft/sphere.hpp"

namespace clstream::core::fft {
namespace {

Indices checked_points(const int* indices, int count, int base, size_t points) {
  require(count > 0, "a sphere cannot have {} indices", count);
  require(indices != nullptr, "the indices are null");
  Indices checked(count);
  for (int g = 0; g < count; ++g) {
    require(indices[g] >= base && std::cmp_less(indices[g] - base, points),
            "entry {} of the indices is {}, outside the grid's {} to {}", g + base, indices[g], base,
            points - 1 + base);
    checked[g] = indices[g] - base;
  }
  return checked;
}

}  // namespace

Sphere::Sphere(const Target& target, int flags, const int* sizes, const int* indices, int index_count)
    : target_(target), coefficients_(index_count) {
  require(flags == 0 || flags == CLSTREAM_FFT_ONE_BASED,
          "the flags are {}, but a sphere plan takes only CLSTREAM_FFT_ONE_BASED", flags);
  const int base = flags == CLSTREAM_FFT_ONE_BASED ? 1 : 0;
  const Sizes grid = checked_sizes(sizes);
  points_ = grid[0] * grid[1] * grid[2];
  require_fit(target.device, {"a grid", points_, target.type.bytes()});
  const Indices points = checked_points(indices, index_count, base, points_);
  sweeps_ = (target.type.is_real() ? real_sweeps : complex_sweeps)(target, grid, points, base);
}

Bands Sphere::checked(int bands, const void* coefficients, int distance, const void* grids) const {
  require(bands > 0, "there cannot be {} bands", bands);
  require(std::cmp_greater_equal(distance, coefficients_), "the distance {} is less than the {} coefficients of a band",
          distance, coefficients_);
  const Extent packed{"the coefficients", size_t(bands - 1) * distance + coefficients_, target_.complex_bytes()};
  const Extent spread{"the grids", bands * points_, target_.type.bytes()};
  Bands all{size_t(bands), locate_elements(target_.device, coefficients, packed), size_t(distance),
            locate_elements(target_.device, grids, spread)};
  require_apart(coefficients, packed, grids, spread);
  return all;
}

void Sphere::run(Stream& stream, Direction direction, int bands, const void* coefficients, int distance,
                 const void* grids) const {
  if (bands == 0) return;
  const Bands all = checked(bands, coefficients, distance, grids);
  Scratch scratch(stream);
  direction == Direction::backward ? sweeps_->to_real_space(scratch, all) : sweeps_->from_real_space(scratch, all);
}

}  // namespace clstream::core::fft
