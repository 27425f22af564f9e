// Spheres on complex grids, which are transformed in place.
#include "ops/fft/sphere.hpp"

namespace clstream::core::fft {
namespace {

Indices coefficient_map(const Indices& points, const Sticks& sticks, int base) {
  Indices map(sticks.padded_count * sticks.length, absent);
  for (int g = 0; std::cmp_less(g, points.size()); ++g) {
    int& entry = map[sticks.place_of(points[g])];
    require(entry == absent, "entries {} and {} of the indices are both {}", entry + base, g + base, points[g] + base);
    entry = g;
  }
  return map;
}

class ComplexSweeps : public SphereSweeps {
public:
  ComplexSweeps(const Target& target, Sizes sizes, const Indices& points, int base) {
    const auto [nx, ny, nz] = sizes;
    const Sticks sticks(points, sizes);
    points_ = nx * ny * nz;
    planes_ = sticks.planes.size();

    Indices padded_lines = sticks.lines;
    padded_lines.resize(sticks.padded_count, absent);
    Device& device = target.device;
    x_ = {Buffer(coefficient_map(points, sticks, base), device), Buffer(padded_lines, device)};
    y_ = {Buffer(items_in_rows(sticks.lines, sticks.planes, ny), device),
          Buffer(whole_rows(sticks.planes, ny), device)};
    z_ = {Buffer(items_in_rows(sticks.planes, {0}, nz), device), Buffer(whole_rows({0}, nz), device)};

    const Access by_point{Form::mapped, 1};
    const Access by_line{Form::mapped, nx};
    const Access by_plane{Form::mapped, nx * ny};
    // The largest set comes first, since it may not fit.
    along_z_ = sweep_for(device, {nz, nx * ny, true, target.type.is_double()}, by_plane, by_plane);
    along_y_ = sweep_for(device, {ny, nx, true, target.type.is_double()}, by_line, by_line);
    scatter_ = sweep_for(device, {nx, sticks.padded_count, false, target.type.is_double()}, by_point, by_line);
    gather_ = sweep_for(device, {nx, sticks.padded_count, false, target.type.is_double()}, by_line, by_point);
  }

  void to_real_space(Scratch& scratch, const Bands& bands) const override {
    constexpr Direction backward = Direction::backward;
    scatter_->run(scratch, backward, coefficients(bands), grids(bands, x_.full), bands.count);
    along_y_->run(scratch, backward, grids(bands, y_.sparse), grids(bands, y_.full), bands.count * planes_, planes_);
    along_z_->run(scratch, backward, grids(bands, z_.sparse), grids(bands, z_.full), bands.count);
  }

  void from_real_space(Scratch& scratch, const Bands& bands) const override {
    constexpr Direction forward = Direction::forward;
    along_z_->run(scratch, forward, grids(bands, z_.full), grids(bands, z_.sparse), bands.count);
    along_y_->run(scratch, forward, grids(bands, y_.full), grids(bands, y_.sparse), bands.count * planes_, planes_);
    gather_->run(scratch, forward, grids(bands, x_.full), coefficients(bands), bands.count);
  }

private:
  // Of an axis: the rows of the grid on the sphere's side of its sweep, and on the side of real space.
  struct Maps {
    Buffer<int> sparse, full;
  };

  [[nodiscard]] Side coefficients(const Bands& bands) const {
    return {bands.coefficients, {bands.distance}, x_.sparse};
  }
  [[nodiscard]] Side grids(const Bands& bands, const Buffer<int>& map) const { return {bands.grids, {points_}, map}; }

  size_t points_, planes_;
  Maps x_, y_, z_;
  std::shared_ptr<const Sweep> scatter_, gather_, along_y_, along_z_;
};

}  // namespace

std::unique_ptr<const SphereSweeps> complex_sweeps(const Target& target, Sizes sizes, const Indices& points, int base) {
  return std::make_unique<ComplexSweeps>(target, sizes, points, base);
}

}  // namespace clstream::core::fft
