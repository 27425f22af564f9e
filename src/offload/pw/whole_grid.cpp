#include "offload/pw/whole_grid.hpp"

namespace clstream::core::pw {
namespace {

// The half spectrum has an array of its own. The other array holds the grid and the waves in turn. Both have room for
// a last parcel that is as large as the others, so that one plan serves all.
struct Layout {
  Layout(Transformer& transformer, const Sizes& sizes, const double* host_grid, size_t wave_count)
      : plane_points(size_t{1} * sizes[0] * sizes[1]),
        points(plane_points * sizes[2]),
        columns(size_t{1} * (sizes[0] / 2 + 1) * sizes[1]),
        route(transformer.route_of(host_grid, points, plane_points)),
        planes_in_parcel(route.parcel_rows / plane_points),
        of_planes(transformer.plans.of_planes(sizes[0], sizes[1], static_cast<int>(planes_in_parcel))),
        of_columns(transformer.plans.of_columns(sizes[2], static_cast<int>(columns))) {
    const size_t half_points = columns * ((sizes[2] + planes_in_parcel - 1) / planes_in_parcel * planes_in_parcel);
    spectrum = transformer.array(0, half_points);
    waves = transformer.array(1, std::max(half_points, wave_count));
  }

  [[nodiscard]] double* grid() const { return reinterpret_cast<double*>(waves.data()); }
  [[nodiscard]] Complex* spectrum_of(Parcel parcel) const {
    return spectrum.data() + parcel.first / plane_points * columns;
  }

  size_t plane_points, points, columns;
  Route route;
  size_t planes_in_parcel;
  const fft::Plan &of_planes, &of_columns;
  Span<Complex> spectrum, waves;
};

}  // namespace

void prepare_whole_grid(Transformer& transformer, const Sizes& sizes, int wave_count) {
  const double pageable = 0;
  Layout(transformer, sizes, &pageable, wave_count);
}

void grid_to_waves(Transformer& transformer, const Sizes& sizes, const double* grid, const Waves& waves, Complex* out) {
  const Layout on(transformer, sizes, grid, waves.count);
  transformer.staging.upload(on.route, on.grid(), [&](Parcel parcel) {
    on.of_planes.run(*transformer.stream, fft::Direction::forward, on.grid() + parcel.first, on.spectrum_of(parcel));
  });
  on.of_columns.run(*transformer.stream, fft::Direction::forward, on.spectrum.data(), on.spectrum.data());
  const Span<int> map = transformer.maps.points_by_entry(waves.map, on.points);
  transformer.staging.download(transformer.route_of(out, waves.count), on.waves.data(), {[&](Parcel parcel) {
                                 transformer.kernels.run(transformer.kernels.gather_half, parcel, map, waves.scale,
                                                         sizes[0], sizes[1], sizes[2], on.spectrum, on.waves);
                               }});
}

void waves_to_grid(Transformer& transformer, const Sizes& sizes, const Waves& waves, const Complex* in, double* grid) {
  const Layout on(transformer, sizes, grid, waves.count);
  transformer.staging.upload(transformer.route_of(in, waves.count), on.waves.data());
  transformer.kernels.run(transformer.kernels.scatter_half, {0, on.columns * sizes[2]},
                          transformer.maps.entries_by_point(waves.map, on.points), waves.count, waves.scale, sizes[0],
                          sizes[1], sizes[2], on.waves, on.spectrum);
  on.of_columns.run(*transformer.stream, fft::Direction::backward, on.spectrum.data(), on.spectrum.data());
  transformer.staging.download(on.route, on.grid(), {[&](Parcel parcel) {
                                 on.of_planes.run(*transformer.stream, fft::Direction::backward, on.spectrum_of(parcel),
                                                  on.grid() + parcel.first);
                               }});
}

}  // namespace clstream::core::pw
