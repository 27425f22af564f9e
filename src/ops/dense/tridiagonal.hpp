// The eigenproblem of a real tridiagonal matrix, by Cuppen's divide and conquer.
#pragma once

#include "ops/dense/reduction.hpp"

namespace clstream::core::dense {

// All eigenvalues, rising. `vectors` gets those of the values from number `first` on, and may have no columns.
// The matrix's largest element is about 1. It waits.
std::vector<double> eigenvalues_of(const Steps& steps, const Tridiagonal& matrix, int64_t first, const Matrix& vectors);

}  // namespace clstream::core::dense
