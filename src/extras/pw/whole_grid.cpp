#include "pw/whole_grid.hpp"

namespace clstream::pw {
namespace {

// The half spectrum has an array of its own. The other array holds the grid and the waves in turn. Both have room for
// a last parcel that is as large as the others, so that one plan serves all.
struct Layout {
  Layout(Engine& engine, const Sizes& sizes, const double* host_grid, size_t wave_count)
      : plane_points(size_t{1} * sizes[0] * sizes[1]),
        points(plane_points * sizes[2]),
        columns(size_t{1} * (sizes[0] / 2 + 1) * sizes[1]),
        route(engine.staging.route_for(std::span(host_grid, points), plane_points)),
        planes_in_parcel(route.parcel_count / plane_points),
        of_planes(engine.plans.of_planes(sizes[0], sizes[1], static_cast<int>(planes_in_parcel))),
        of_columns(engine.plans.of_columns(sizes[2], static_cast<int>(columns))) {
    const size_t half_points = columns * ((sizes[2] + planes_in_parcel - 1) / planes_in_parcel * planes_in_parcel);
    spectrum = engine.array(0, half_points);
    waves = engine.array(1, std::max(half_points, wave_count));
  }

  [[nodiscard]] double* grid() const { return reinterpret_cast<double*>(waves); }
  [[nodiscard]] Complex* spectrum_of(Parcel parcel) const { return spectrum + parcel.first / plane_points * columns; }

  size_t plane_points, points, columns;
  Route route;
  size_t planes_in_parcel;
  const clstream_fft_plan *of_planes, *of_columns;
  Complex *spectrum, *waves;
};

}  // namespace

void grid_to_waves(Engine& engine, const Sizes& sizes, const double* grid, const Waves& waves, Complex* out) {
  const Layout on(engine, sizes, grid, waves.count);
  engine.staging.upload(on.route, on.grid(), grid, [&](Parcel parcel) {
    check(clstream_fft_forward(engine.stream.get(), on.of_planes, on.grid() + parcel.first, on.spectrum_of(parcel)));
  });
  check(clstream_fft_forward(engine.stream.get(), on.of_columns, on.spectrum, on.spectrum));
  const Span<int> map = engine.maps.points_by_entry(waves.map, on.points);
  engine.staging.download(engine.staging.route_for(std::span(out, waves.count)), out, on.waves, [&](Parcel parcel) {
    engine.kernels.run(engine.kernels.gather_half, parcel, map, waves.scale, sizes[0], sizes[1], sizes[2], on.spectrum,
                       on.waves);
  });
}

void waves_to_grid(Engine& engine, const Sizes& sizes, const Waves& waves, const Complex* in, double* grid) {
  const Layout on(engine, sizes, grid, waves.count);
  engine.staging.upload(engine.staging.route_for(std::span(in, waves.count)), on.waves, in);
  engine.kernels.run(engine.kernels.scatter_half, {0, on.columns * sizes[2]},
                     engine.maps.entries_by_point(waves.map, on.points), waves.count, waves.scale, sizes[0], sizes[1],
                     sizes[2], on.waves, on.spectrum);
  check(clstream_fft_backward(engine.stream.get(), on.of_columns, on.spectrum, on.spectrum));
  engine.staging.download(on.route, grid, on.grid(), [&](Parcel parcel) {
    check(clstream_fft_backward(engine.stream.get(), on.of_planes, on.spectrum_of(parcel), on.grid() + parcel.first));
  });
}

}  // namespace clstream::pw
