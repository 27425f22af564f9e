// GRID's two calls on a host's arrays: checked, served and reported. clstream/grid.h has the rules.
#pragma once

#include "ops/grid/mapping.hpp"

namespace clstream::core::grid {

void collocate_checked(const TaskList& list, int func, std::span<const double> density, double* const* grids);
// The density, if it is needed, and the blocks have `elements`.
void integrate_checked(const TaskList& list, int func, const double* const* grids, const double* density,
                       size_t elements, const Integrals& results);

}  // namespace clstream::core::grid
