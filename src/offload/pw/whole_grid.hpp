// A grid that one process holds whole. It stays real, and its planes are transformed while others are on their way.
#pragma once

#include "offload/pw/transformer.hpp"

namespace clstream::core::pw {

using Sizes = std::array<int, 3>;

// Builds the plans, and takes the memory.
void prepare_whole_grid(Transformer& transformer, const Sizes& sizes, int wave_count);

void grid_to_waves(Transformer& transformer, const Sizes& sizes, const double* grid, const Waves& waves, Complex* out);
void waves_to_grid(Transformer& transformer, const Sizes& sizes, const Waves& waves, const Complex* in, double* grid);

}  // namespace clstream::core::pw
