// Half spheres on real grids. Only the planes up to z = nz / 2 are transformed, and along z two real lines travel as
// one complex line. The sticks and planes lie in scratch memory, for a few bands at a time.
#include <climits>
#include <functional>
#include <numeric>

#include "ops/fft/sphere.hpp"

namespace clstream::core::fft {
namespace {

constexpr size_t scratch_bytes_for_bands = 96 << 20;

// A point of the kept planes, and what it holds.
struct Folded {
  int point, coefficient;
  bool is_conjugate;
  bool is_copy;  // a plane that is its own mirror image holds each coefficient twice

  [[nodiscard]] int place() const { return is_conjugate ? -2 - coefficient : coefficient; }
};

int mirror_of(size_t point, const Sizes& sizes) {
  const auto [nx, ny, nz] = sizes;
  const auto negated = [](size_t i, size_t n) { return (n - i % n) % n; };
  return static_cast<int>(negated(point, nx) + nx * (negated(point / nx, ny) + ny * negated(point / nx / ny, nz)));
}

std::vector<Folded> folded(const Indices& points, const Sizes& sizes) {
  const auto is_kept = [&](int point) { return 2 * (point / (sizes[0] * sizes[1])) <= sizes[2]; };
  std::vector<Folded> all;
  for (int g = 0; std::cmp_less(g, points.size()); ++g) {
    const int mirror = mirror_of(points[g], sizes);
    if (is_kept(points[g])) all.push_back({points[g], g, false, false});
    if (is_kept(mirror) && mirror != points[g]) all.push_back({mirror, g, true, is_kept(points[g])});
  }
  return all;
}

Sticks sticks_of(const std::vector<Folded>& entries, const Sizes& sizes) {
  Indices points(entries.size());
  std::ranges::transform(entries, points.begin(), &Folded::point);
  return {points, sizes};
}

Indices scatter_map(const std::vector<Folded>& entries, const Sticks& sticks, const Indices& points, int base) {
  Indices map(sticks.padded_count * sticks.length, absent);
  for (const Folded& entry : entries) {
    int& place = map[sticks.place_of(entry.point)];
    if (const int other = place < 0 ? -2 - place : place; place != absent) {
      fail(CLSTREAM_INVALID_ARGUMENT,
           "entries {} and {} of the indices are {} and {}, but a real plan takes a point or its mirror image, "
           "once",
           other + base, entry.coefficient + base, points[other] + base, points[entry.coefficient] + base);
    }
    place = entry.place();
  }
  return map;
}

// Left in, such an imaginary part would cancel only to rounding, and not at all if it is not finite.
Indices with_own_mirrors_real(Indices map, const Sticks& sticks, const Indices& points, const Sizes& sizes) {
  int next = INT_MIN;
  for (const int point : points) {
    if (mirror_of(point, sizes) != point) continue;
    const int coefficient = std::exchange(map[sticks.place_of(point)], next++);
    map.push_back(coefficient);
  }
  return map;
}

Indices gather_map(const std::vector<Folded>& entries, const Sticks& sticks) {
  Indices map(sticks.padded_count * sticks.length, absent);
  for (const Folded& entry : entries) {
    if (!entry.is_copy) map[sticks.place_of(entry.point)] = entry.place();
  }
  return map;
}

Indices counting_to(size_t count) {
  Indices numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

class RealSweeps : public SphereSweeps {
public:
  RealSweeps(const Target& target, Sizes sizes, const Indices& points, int base)
      : target_(target), plane_points_(sizes[0] * sizes[1]), grid_points_(plane_points_ * sizes[2]) {
    const std::vector<Folded> entries = folded(points, sizes);
    const Sticks sticks = sticks_of(entries, sizes);
    planes_ = sticks.planes.size();
    stick_points_ = sticks.padded_count * sticks.length;
    scatter_map_ =
        Buffer(with_own_mirrors_real(scatter_map(entries, sticks, points, base), sticks, points, sizes), target.device);
    gather_map_ = Buffer(gather_map(entries, sticks), target.device);
    map_lines(sticks, sizes[1]);
    map_planes(sticks.planes, sizes[2]);
    compile(sizes, sticks.padded_count);
  }

  void to_real_space(Scratch& scratch, const Bands& all) const override {
    constexpr Direction backward = Direction::backward;
    in_groups(scratch, all, [&](const Bands& bands, const Work& work) {
      scatter_->run(scratch, backward, coefficients(bands, scatter_map_), work.sticks(), bands.count);
      y_backward_->run(scratch, backward, work.sticks(stick_of_line_), work.planes(all_lines_), bands.count * planes_,
                       planes_);
      z_backward_->run(scratch, backward, work.planes(place_of_plane_), grids(bands), bands.count);
    });
  }

  void from_real_space(Scratch& scratch, const Bands& all) const override {
    constexpr Direction forward = Direction::forward;
    in_groups(scratch, all, [&](const Bands& bands, const Work& work) {
      z_forward_->run(scratch, forward, grids(bands), work.planes(row_of_pairs_), bands.count);
      y_forward_->run(scratch, forward, work.planes(rows_of_plane_), work.sticks(stick_of_line_), bands.count * planes_,
                      planes_);
      gather_->run(scratch, forward, work.sticks(), coefficients(bands, gather_map_), bands.count);
    });
  }

private:
  struct Work {
    Side of_sticks, of_planes;

    [[nodiscard]] Side sticks(Span<int> map = {}) const { return {of_sticks.data, of_sticks.steps, map}; }
    [[nodiscard]] Side planes(Span<int> map) const { return {of_planes.data, of_planes.steps, map}; }
  };

  [[nodiscard]] size_t pairs() const { return (plane_points_ + 1) / 2; }

  void map_lines(const Sticks& sticks, size_t ny) {
    Indices places = items_in_rows(sticks.lines, sticks.planes, ny);
    int next = 0;
    for (int& place : places) place = place == absent ? absent : next++;
    stick_of_line_ = Buffer(places, target_.device);
    all_lines_ = Buffer(counting_to(places.size()), target_.device);
  }

  // Forward, a plane is found from the pairs' spectra in it and in its mirror image.
  void map_planes(const Indices& planes, size_t nz) {
    Indices row_of_pairs(nz, absent);
    Indices rows_of_plane;
    for (const size_t z : planes) {
      for (const size_t side : {z, (nz - z) % nz}) {
        if (row_of_pairs[side] == absent) row_of_pairs[side] = static_cast<int>(rows_of_plane.size());
        rows_of_plane.push_back(row_of_pairs[side]);
      }
    }
    place_of_plane_ = Buffer(places_among(planes, nz), target_.device);
    row_of_pairs_ = Buffer(row_of_pairs, target_.device);
    rows_of_plane_ = Buffer(rows_of_plane, target_.device);
  }

  void compile(const Sizes& sizes, size_t stick_count) {
    const auto [nx, ny, nz] = sizes;
    const LineSet along_x{nx, stick_count, false, target_.type.is_double()};
    const LineSet along_y{ny, nx, true, target_.type.is_double()};
    const LineSet along_z{nz, pairs(), true, target_.type.is_double()};
    // The largest set comes first, since it may not fit.
    z_backward_ = sweep_for(target_.device, along_z, {Form::paired_half, pairs()}, {Form::pairs, pairs()});
    z_forward_ = sweep_for(target_.device, along_z, {Form::pairs, pairs()}, {Form::mapped, pairs()});
    y_backward_ = sweep_for(target_.device, along_y, {Form::mapped, nx}, {Form::mapped, nx});
    y_forward_ = sweep_for(target_.device, along_y, {Form::unpaired, nx}, {Form::mapped, nx});
    scatter_ = sweep_for(target_.device, along_x, {Form::mirrored}, {});
    gather_ = sweep_for(target_.device, along_x, {}, {Form::mirrored});
  }

  void in_groups(Scratch& scratch, const Bands& all, const std::function<void(const Bands&, const Work&)>& run) const {
    const size_t bytes = target_.complex_bytes();
    const size_t points_in_planes = planes_ * 2 * pairs();
    const size_t most =
        std::clamp<size_t>(scratch_bytes_for_bands / bytes / (stick_points_ + points_in_planes), 1, all.count);
    const Work work{{scratch.room(most * stick_points_ * bytes, whole_sticks), {stick_points_}},
                    {scratch.room(most * points_in_planes * bytes, whole_planes), {points_in_planes, plane_points_}}};
    for (size_t first = 0; first < all.count; first += most) {
      run({std::min(most, all.count - first), all.coefficients.advanced(first * all.distance * bytes), all.distance,
           all.grids.advanced(first * grid_points_ * target_.type.bytes())},
          work);
    }
  }

  [[nodiscard]] static Side coefficients(const Bands& bands, Span<int> map) {
    return {bands.coefficients, {bands.distance}, map};
  }
  [[nodiscard]] Side grids(const Bands& bands) const { return {bands.grids, {grid_points_, plane_points_, 1}}; }

  Target target_;
  size_t plane_points_, grid_points_, planes_ = 0, stick_points_ = 0;
  Buffer<int> scatter_map_, gather_map_, stick_of_line_, all_lines_, place_of_plane_, row_of_pairs_, rows_of_plane_;
  std::shared_ptr<const Sweep> scatter_, gather_, y_backward_, y_forward_, z_backward_, z_forward_;
};

}  // namespace

std::unique_ptr<const SphereSweeps> real_sweeps(const Target& target, Sizes sizes, const Indices& points, int base) {
  return std::make_unique<RealSweeps>(target, sizes, points, base);
}

}  // namespace clstream::core::fft
