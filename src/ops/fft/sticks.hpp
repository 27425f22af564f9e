// Where a sphere's coefficients lie. Sticks are the lines along x that hold one, and planes are those of constant z
// that hold a stick. Transforms leave out all others.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace clstream::core::fft {

using Indices = std::vector<int>;
using Sizes = std::array<size_t, 3>;

constexpr int absent = -1;

struct Sticks {
  Sticks(const Indices& points, const Sizes& sizes);

  // A point's place when only the sticks are kept.
  [[nodiscard]] size_t place_of(int point) const;

  size_t length;
  Indices lines, planes;  // in ascending order
  size_t padded_count;    // of lines
};

// For each of `count` rows, its place among those that are kept, or `absent`.
Indices places_among(const Indices& kept, size_t count);
// For each place in these rows of `width`, the item that lies there, or `absent`.
Indices items_in_rows(const Indices& items, const Indices& rows, size_t width);
// All the items that these rows have room for.
Indices whole_rows(const Indices& rows, size_t width);

}  // namespace clstream::core::fft
