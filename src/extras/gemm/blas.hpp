// Each library that holds the entry points of blas.cpp says what becomes of the calls that they catch.
#pragma once

#include "gemm/problem.hpp"

namespace clstream::extras {

// The arguments are valid.
// Asked first, and by the million. If so, the call is passed on at once.
bool is_left_alone(const Gemm& gemm);
void serve_caught(const Gemm& gemm);

}  // namespace clstream::extras
