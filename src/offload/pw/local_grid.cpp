#include "offload/pw/local_grid.hpp"

namespace clstream::core::pw {

LocalGrid::LocalGrid(Transformer& transformer, size_t points, size_t wave_count)
    : transformer_(transformer),
      points_(points),
      values_(transformer.array(0, std::max(points, wave_count))),
      spare_(transformer.array(1, std::max(points, wave_count))) {}

LocalGrid& LocalGrid::load(const double* real) {
  staging_.upload(transformer_.route_of(real, points_), spare_.data(),
                  [&](Parcel parcel) { kernels_.run(kernels_.widen, parcel, spare_, values_); });
  return *this;
}

LocalGrid& LocalGrid::load(const Complex* values) {
  staging_.upload(transformer_.route_of(values, points_), values_.data());
  return *this;
}

LocalGrid& LocalGrid::scatter(const Waves& waves, const Complex* in) {
  staging_.upload(transformer_.route_of(in, waves.count), spare_.data());
  kernels_.run(kernels_.scatter, {0, points_}, transformer_.maps.entries_by_point(waves.map, points_), waves.count,
               waves.scale, spare_, values_);
  return *this;
}

LocalGrid& LocalGrid::make_own_mirrors_real(int nx, int ny) {
  kernels_.run(kernels_.make_own_mirrors_real, {0, 4 * (points_ / nx / ny)}, nx, ny, values_);
  return *this;
}

LocalGrid& LocalGrid::pass(fft::Direction direction, int length) {
  const fft::Plan& plan = transformer_.plans.of_pass(length, static_cast<int>(points_ / length));
  plan.run(*transformer_.stream, direction, values_.data(), spare_.data());
  std::swap(values_, spare_);
  return *this;
}

void LocalGrid::store(double* real) {
  staging_.download(transformer_.route_of(real, points_), spare_.data(),
                    {[&](Parcel parcel) { kernels_.run(kernels_.real_parts, parcel, values_, spare_); }});
}

void LocalGrid::store(Complex* values) {
  staging_.download(transformer_.route_of(values, points_), values_.data(), {});
}

void LocalGrid::gather(const Waves& waves, Complex* out) {
  const Span<int> map = transformer_.maps.points_by_entry(waves.map, points_);
  staging_.download(transformer_.route_of(out, waves.count), spare_.data(),
                    {[&](Parcel parcel) { kernels_.run(kernels_.gather, parcel, map, waves.scale, values_, spare_); }});
}

}  // namespace clstream::core::pw
