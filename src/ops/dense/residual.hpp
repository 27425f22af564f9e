// Whether results solve their problem, judged on the host in a time that grows only as their size does. Comparing
// elements would not do: eigenvectors are free in their signs, and a solve's digits depend on its condition.
#pragma once

#include "ops/dense/problem.hpp"

namespace clstream::core::dense {

// The problem's matrices are its inputs, on the host. Both sides of its equations are applied to a random vector, and
// their largest difference counts relative to the factors' norms. Eigenvectors must also be orthonormal.
// Eigenvalues without vectors cannot be judged, and give 0. Whatever is not finite gives infinity.
double residual_of(const Problem& problem, const Problem::Matrices& results);

}  // namespace clstream::core::dense
