// A plan of any kind, and what the summary and the timeline say of it. clstream/fft.h has the rules.
#pragma once

#include <variant>

#include "ops/fft/sphere.hpp"
#include "ops/fft/transform.hpp"

namespace clstream::core::fft {

class Plan {
public:
  static Plan in_1d(const Target& target, int length, int count, clstream_fft_layout signal,
                    clstream_fft_layout spectrum);
  static Plan in_3d(const Target& target, int flags, const int* sizes, int count);
  static Plan of_sphere(const Target& target, int flags, const int* sizes, const int* indices, int index_count);

  [[nodiscard]] Device& device() const { return target_.device; }
  void run(Stream& stream, Direction direction, const void* from, void* to) const;
  void run_bands(Stream& stream, Direction direction, int bands, const void* coefficients, int distance,
                 const void* grids) const;

private:
  using Transforms = std::variant<Transform, Sphere>;

  Plan(const Target& target, Transforms transforms, std::span<const int> sizes, int count)
      : target_(target), transforms_(std::move(transforms)), sizes_(sizes.begin(), sizes.end()), count_(count) {}
  template <class Kind>
  void run_as(Stream& stream, int count, const auto&... arguments) const;

  Target target_;
  Transforms transforms_;
  std::vector<int> sizes_;
  int count_;
};

}  // namespace clstream::core::fft
