// Liquid water as a task list for GRID, with the sizes that a triple-zeta basis and a cutoff of 280 Rydberg give.
#pragma once

#include "grid/sample.hpp"

namespace clstream::cli {

grid::Sample water_box(int molecules, bool skew);

}  // namespace clstream::cli
