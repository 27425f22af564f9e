// A call of the dense op on device pointers.
#pragma once

#include "ops/dense/kernels.hpp"
#include "ops/dense/problem.hpp"

namespace clstream::core::dense {

// Solves a valid problem whose ranges have been checked, and waits for that. Throws BadNumbers if an input or a result
// is not finite, or if a matrix that must be positive definite is not.
void solve_on_device(Stream& stream, const Problem& problem);
// With kernels that are still to be tested.
void solve_on_device(Stream& stream, const Kernels& kernels, const Problem& problem);

// What it needs at most on the device, beside the problem's own matrices.
size_t workspace_bytes(const Problem& problem);

}  // namespace clstream::core::dense
