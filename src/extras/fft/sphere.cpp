#include "sphere.hpp"

#include <algorithm>

namespace clstream::fft {
namespace {

using Indices = std::vector<int>;

constexpr int absent = -1;
// The spheres of different k-points have nearly as many sticks, and share their kernels if that is rounded up.
constexpr size_t stick_multiple = 64;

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

// The rows of `width` in which the items lie, in ascending order.
Indices occupied_rows(Indices items, size_t width) {
  for (int& item : items) item /= static_cast<int>(width);
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

// An item's place when only these rows are kept.
size_t packed_place(int item, const Indices& rows, size_t width) {
  return (std::ranges::lower_bound(rows, static_cast<int>(item / width)) - rows.begin()) * width + item % width;
}

Indices coefficient_map(const Indices& points, const Indices& sticks, size_t nx, size_t lines, int base) {
  Indices map(lines * nx, absent);
  for (int g = 0; std::cmp_less(g, points.size()); ++g) {
    int& entry = map[packed_place(points[g], sticks, nx)];
    require(entry == absent, "entries {} and {} of the indices are both {}", entry + base, g + base, points[g] + base);
    entry = g;
  }
  return map;
}

Indices items_in_rows(const Indices& items, const Indices& rows, size_t width) {
  Indices map(rows.size() * width, absent);
  for (const int item : items) map[packed_place(item, rows, width)] = item;
  return map;
}

Indices whole_rows(const Indices& rows, size_t width) {
  Indices map(rows.size() * width);
  for (size_t i = 0; i < map.size(); ++i) map[i] = static_cast<int>(rows[i / width] * width + i % width);
  return map;
}

}  // namespace

Sphere::Sphere(const Target& target, int flags, const int* sizes, const int* indices, int index_count)
    : target_(target) {
  require(!target.is_real, "a sphere plan needs a complex type");
  require(flags == 0 || flags == CLSTREAM_FFT_ONE_BASED,
          "the flags are {}, but a sphere plan takes only CLSTREAM_FFT_ONE_BASED", flags);
  const int base = flags == CLSTREAM_FFT_ONE_BASED ? 1 : 0;
  const auto [nx, ny, nz] = checked_sizes(sizes);
  points_ = nx * ny * nz;
  const Indices points = checked_points(indices, index_count, base, points_);
  const Indices sticks = occupied_rows(points, nx);
  const Indices planes = occupied_rows(sticks, ny);
  coefficients_ = points.size();
  planes_ = planes.size();

  const size_t lines = std::min((sticks.size() + stick_multiple - 1) / stick_multiple * stick_multiple, ny * nz);
  Indices padded_sticks = sticks;
  padded_sticks.resize(lines, absent);
  clstream_device* device = target.device;
  x_maps_ = {Buffer(coefficient_map(points, sticks, nx, lines, base), device), Buffer(padded_sticks, device)};
  y_maps_ = {Buffer(items_in_rows(sticks, planes, ny), device), Buffer(whole_rows(planes, ny), device)};
  z_maps_ = {Buffer(items_in_rows(planes, {0}, nz), device), Buffer(whole_rows({0}, nz), device)};

  const Access by_point{Form::mapped, 1};
  const Access by_line{Form::mapped, nx};
  const Access by_plane{Form::mapped, nx * ny};
  scatter_ = proven_sweep(device, {nx, lines, false, target.is_double}, by_point, by_line);
  gather_ = proven_sweep(device, {nx, lines, false, target.is_double}, by_line, by_point);
  along_y_ = proven_sweep(device, {ny, nx, true, target.is_double}, by_line, by_line);
  along_z_ = proven_sweep(device, {nz, nx * ny, true, target.is_double}, by_plane, by_plane);
}

void Sphere::check_arguments(int bands, const void* coefficients, int distance, const void* grids) const {
  require(bands > 0, "there cannot be {} bands", bands);
  require(std::cmp_greater_equal(distance, coefficients_), "the distance {} is less than the {} coefficients of a band",
          distance, coefficients_);
  const Extent packed{"the coefficients", size_t(bands - 1) * distance + coefficients_, target_.complex_bytes()};
  const Extent spread{"the grids", bands * points_, target_.complex_bytes()};
  require_memory(target_.device, coefficients, packed);
  require_memory(target_.device, grids, spread);
  require_apart(coefficients, packed, grids, spread);
}

void Sphere::to_real_space(clstream_stream* stream, int bands, const void* coefficients, int distance,
                           void* grids) const {
  if (bands == 0) return;
  check_arguments(bands, coefficients, distance, grids);
  constexpr Direction backward = Direction::backward;
  const Array packed{coefficients, {size_t(distance)}, x_maps_.sparse.data()};
  scatter_->run(stream, backward, packed, mapped(grids, x_maps_.full), bands);
  along_y_->run(stream, backward, mapped(grids, y_maps_.sparse), mapped(grids, y_maps_.full), bands * planes_, planes_);
  along_z_->run(stream, backward, mapped(grids, z_maps_.sparse), mapped(grids, z_maps_.full), bands);
}

void Sphere::from_real_space(clstream_stream* stream, int bands, void* grids, void* coefficients, int distance) const {
  if (bands == 0) return;
  check_arguments(bands, coefficients, distance, grids);
  constexpr Direction forward = Direction::forward;
  const Array packed{coefficients, {size_t(distance)}, x_maps_.sparse.data()};
  along_z_->run(stream, forward, mapped(grids, z_maps_.full), mapped(grids, z_maps_.sparse), bands);
  along_y_->run(stream, forward, mapped(grids, y_maps_.full), mapped(grids, y_maps_.sparse), bands * planes_, planes_);
  gather_->run(stream, forward, mapped(grids, x_maps_.full), packed, bands);
}

}  // namespace clstream::fft
