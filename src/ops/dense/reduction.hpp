// A Hermitian matrix as Q T Q^H, where T is real and tridiagonal, and Q is a product of Householder's reflectors.
#pragma once

#include "ops/dense/steps.hpp"

namespace clstream::core::dense {

struct Tridiagonal {
  std::vector<double> diagonal, off_diagonal;
};

class Reduction {
public:
  // A has both triangles, no gaps and elements of at most 1. It is replaced by the reflectors.
  Reduction(const Steps& steps, const Matrix& a);

  // It waits.
  [[nodiscard]] Tridiagonal tridiagonal() const;
  // Multiplies them by Q.
  void transform_back(const Matrix& vectors) const;

private:
  void update_column(int64_t column, int64_t done) const;
  void reflect_column(int64_t column, int64_t done) const;
  void update_rest(int64_t first) const;

  const Steps& steps_;
  int64_t order_;
  Matrix a_, panel_, inverse_taus_;
  Span<double> shares_, diagonal_, off_diagonal_;
};

}  // namespace clstream::core::dense
