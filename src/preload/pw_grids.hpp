// CP2K's fields, and the maps of its grids that lie on one rank. CP2K itself tells each map.
#pragma once

#include <optional>

#include "offload/pw/whole_grid.hpp"
#include "preload/caught.h"
#include "preload/fortran_array.hpp"

namespace clstream::core::pw {

// The address of the grid serves only as a key.
struct RealField {
  FortranArray<3> array;
  const void* grid;
};
struct WaveField {
  FortranArray<1> array;
  const void* grid;
};

struct GridShape {
  Sizes sizes;
  int wave_count;

  // Nothing if the fields are not as we know them.
  static std::optional<GridShape> of(const RealField& real, const WaveField& waves);
  [[nodiscard]] size_t point_count() const { return size_t{1} * sizes[0] * sizes[1] * sizes[2]; }
  bool operator==(const GridShape&) const = default;
};

// The point of each wave, and in a half space then that of each conjugate. It has CP2K gather and scatter indices.
// Empty if the answers are not as we know them.
std::vector<int> ask_for_map(const Caught& caught, const GridShape& shape, const WaveField& waves);

}  // namespace clstream::core::pw
