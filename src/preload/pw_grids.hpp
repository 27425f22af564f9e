// CP2K's fields, and the maps of its grids that lie on one rank. CP2K itself tells each map.
#pragma once

#include <memory>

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

struct GridMap {
  Sizes sizes;
  int wave_count;
  std::vector<int> points;  // of each wave, and in a half space then of each conjugate

  [[nodiscard]] size_t point_count() const { return size_t{1} * sizes[0] * sizes[1] * sizes[2]; }
  [[nodiscard]] bool fits(const RealField& real, const WaveField& waves) const;
};

// By having CP2K gather and scatter indices. Null if the fields or the answers are not as we know them.
std::shared_ptr<const GridMap> ask_for_map(const Caught& caught, const RealField& real, const WaveField& waves);

}  // namespace clstream::core::pw
