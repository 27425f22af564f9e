// Solves, products and Cholesky's factor. Each halves its triangle until a kernel takes it, and leaves the rest to
// GEMMs.
#pragma once

#include "ops/dense/steps.hpp"

namespace clstream::core::dense {

// A triangular matrix as it is to be applied.
struct Triangular {
  Matrix matrix;
  bool is_lower = true, is_left = true;
  char op = 'N';
  bool is_unit = false;
};

// B becomes op(T)^-1 B, or B op(T)^-1.
void solve(const Steps& steps, const Triangular& t, const Matrix& b);
// B becomes alpha op(T) B, or alpha B op(T). T must have zeros in its other triangle, and its diagonal in full.
void multiply(const Steps& steps, const Triangular& t, const Matrix& b, std::complex<double> alpha = 1);

// Replaces the lower triangle by L, where A = L L^H. It waits, and throws BadNumbers unless A is positive definite.
void factor(const Steps& steps, const Matrix& a, std::string_view role);

}  // namespace clstream::core::dense
