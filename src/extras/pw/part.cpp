#include "pw/part.hpp"

namespace clstream::pw {

Part::Part(Engine& engine, size_t points, size_t wave_count)
    : engine_(engine),
      points_(points),
      values_(engine.array(0, std::max(points, wave_count))),
      spare_(engine.array(1, std::max(points, wave_count))) {}

Part& Part::load(const double* real) {
  staging_.upload(staging_.route_for(std::span(real, points_)), spare_, real,
                  [&](Parcel parcel) { kernels_.run(kernels_.widen, parcel, spare_reals(), values_); });
  return *this;
}

Part& Part::load(const Complex* values) {
  staging_.upload(staging_.route_for(std::span(values, points_)), values_, values);
  return *this;
}

Part& Part::scatter(const Waves& waves, const Complex* in) {
  staging_.upload(staging_.route_for(std::span(in, waves.count)), spare_, in);
  kernels_.run(kernels_.scatter, {0, points_}, engine_.maps.entries_by_point(waves.map, points_), waves.count,
               waves.scale, spare_, values_);
  return *this;
}

Part& Part::make_own_mirrors_real(int nx, int ny) {
  kernels_.run(kernels_.make_own_mirrors_real, {0, 4 * (points_ / nx / ny)}, nx, ny, values_);
  return *this;
}

Part& Part::pass(decltype(&clstream_fft_forward) transform, int length) {
  const clstream_fft_plan* plan = engine_.plans.of_pass(length, static_cast<int>(points_ / length));
  check(transform(engine_.stream.get(), plan, values_, spare_));
  std::swap(values_, spare_);
  return *this;
}

void Part::store(double* real) {
  staging_.download(staging_.route_for(std::span(real, points_)), real, spare_,
                    [&](Parcel parcel) { kernels_.run(kernels_.real_parts, parcel, values_, spare_reals()); });
}

void Part::store(Complex* values) {
  staging_.download(staging_.route_for(std::span(values, points_)), values, values_);
}

void Part::gather(const Waves& waves, Complex* out) {
  const Span<int> map = engine_.maps.points_by_entry(waves.map, points_);
  staging_.download(staging_.route_for(std::span(out, waves.count)), out, spare_,
                    [&](Parcel parcel) { kernels_.run(kernels_.gather, parcel, map, waves.scale, values_, spare_); });
}

}  // namespace clstream::pw
