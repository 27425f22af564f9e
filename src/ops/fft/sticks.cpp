#include "ops/fft/sticks.hpp"

#include <algorithm>

namespace clstream::core::fft {
namespace {

// The spheres of different k-points have nearly as many sticks, and share their kernels if that is rounded up.
constexpr size_t stick_multiple = 64;

// The rows of `width` in which the items lie, in ascending order.
Indices occupied_rows(Indices items, size_t width) {
  for (int& item : items) item /= static_cast<int>(width);
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
  return items;
}

// An item's place when only these rows are kept.
size_t packed_place(int item, const Indices& rows, size_t width) {
  return (std::ranges::lower_bound(rows, static_cast<int>(item / width)) - rows.begin()) * width + item % width;
}

}  // namespace

Sticks::Sticks(const Indices& points, const Sizes& sizes)
    : length(sizes[0]),
      lines(occupied_rows(points, sizes[0])),
      planes(occupied_rows(lines, sizes[1])),
      padded_count(
          std::min((lines.size() + stick_multiple - 1) / stick_multiple * stick_multiple, sizes[1] * sizes[2])) {}

size_t Sticks::place_of(int point) const { return packed_place(point, lines, length); }

Indices places_among(const Indices& kept, size_t count) {
  Indices places(count, absent);
  for (size_t i = 0; i < kept.size(); ++i) places[kept[i]] = static_cast<int>(i);
  return places;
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

}  // namespace clstream::core::fft
