#include "ops/fft/plan.hpp"

#include <cmath>

namespace clstream::core::fft {

// Hosts such as Fortran programs turn on traps that a planner's arithmetic would set off.
Plan Plan::in_1d(const Target& target, int length, int count, clstream_fft_layout signal,
                 clstream_fft_layout spectrum) {
  const TrapsSuspended quiet;
  return {target, Transform(target, length, count, signal, spectrum), {&length, 1}, count};
}

Plan Plan::in_3d(const Target& target, int flags, const int* sizes, int count) {
  const TrapsSuspended quiet;
  return {target, Transform(target, flags, sizes, count), {sizes, 3}, count};
}

Plan Plan::of_sphere(const Target& target, int flags, const int* sizes, const int* indices, int index_count) {
  const TrapsSuspended quiet;
  return {target, Sphere(target, flags, sizes, indices, index_count), {sizes, 3}, 0};
}

// By convention a complex transform of n points counts as 5 n log2(n) operations, and a real one as half.
template <class Kind>
void Plan::run_as(Stream& stream, int count, const auto&... arguments) const {
  constexpr bool is_sphere = std::is_same_v<Kind, Sphere>;
  require(std::holds_alternative<Kind>(transforms_), "the plan is {}a sphere plan", is_sphere ? "not " : "");
  double points = 1;
  for (const int size : sizes_) points *= size;
  const auto name = [&] {
    return fmt::format("{}FFT{} {}, {} at once", target_.type.letter(), is_sphere ? " sphere" : "",
                       fmt::join(sizes_, "x"), count);
  };
  as_operation(stream, name, 2.5 * target_.type.components * points * std::log2(points) * count,
               [&] { std::get<Kind>(transforms_).run(stream, arguments...); });
}

void Plan::run(Stream& stream, Direction direction, const void* from, void* to) const {
  run_as<Transform>(stream, count_, direction, from, to);
}

void Plan::run_bands(Stream& stream, Direction direction, int bands, const void* coefficients, int distance,
                     const void* grids) const {
  run_as<Sphere>(stream, bands, direction, bands, coefficients, distance, grids);
}

}  // namespace clstream::core::fft
