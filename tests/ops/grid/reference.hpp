// The formulas of docs/grid.md, point by point. It shares no code with the library.
#pragma once

#include "system.hpp"

struct Expected {
  std::vector<Values> grids;
  Integrated integrals;
};

std::vector<int> all_funcs();

// Forces and the virial are left 0 unless they are asked for.
Expected reference(const TestSystem& system, int func, bool with_forces = false);

// The largest difference, over the largest expected value. It is infinite for a NaN.
double error_of(const Values& found, const Values& expected);
constexpr double tolerance = 1e-12;

void check_grids(const std::vector<Values>& found, const std::vector<Values>& expected, double allowed = tolerance);
// Collocates and integrates, in turn with each number of derivatives up to the highest.
void check_against_reference(const TestSystem& system, int func = CLSTREAM_GRID_AB, int most_derivatives = 2,
                             double allowed = tolerance);
