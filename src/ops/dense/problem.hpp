// The arguments of one call of the dense op.
#pragma once

#include <array>

#include "kernels/dense/records.h"
#include "ops/gemm/problem.hpp"

namespace clstream::core::dense {

using gemm::Matrix;

// LAPACK's, whose real twins are symm, syev and sygv.
enum class Routine { potrf, potri, trsm, trmm, hemm, heev, hegv };

constexpr Picks as_it_is{PICK_SAME, PICK_SAME, PICK_SAME};

enum class Half { both, lower, upper };

// What a call does with one of its matrices.
struct Use {
  const char* role;
  Half half = Half::both;
  bool is_read = false, is_written = false;
};

struct Problem {
  enum Operand { a, b, c, values, operand_count };
  using Matrices = std::array<Matrix, operand_count>;

  Routine routine;
  ElementType type;
  bool is_lower;
  // potrf, potri: A is replaced in its triangle.
  // trsm, trmm:   B is replaced by alpha op(A)^-1 B or alpha op(A) B, or the same with A on the right.
  // hemm:         C = alpha A B + beta C, or the same with A on the right.
  // heev, hegv:   the eigenvalues from number `first` on go to the column of reals `values`, and their vectors to C,
  //               unless that has no columns. hegv replaces B by its factor.
  Matrices matrices{};
  bool is_left = true;
  char op = 'N';  // or T or C
  bool is_unit = false;
  std::complex<double> alpha = 1, beta = 0;
  int form = 1;  // of hegv: A x = l B x, A B x = l x or B A x = l x
  int64_t first = 0;

  // Each gives the matrices their shapes, without data or gaps.
  static Problem square(Routine routine, ElementType type, bool is_lower, int64_t order);
  static Problem sided(Routine routine, ElementType type, bool is_lower, bool is_left, int64_t rows, int64_t columns);
  void select_eigenvalues(int64_t first_number, int64_t count, bool with_vectors);

  [[nodiscard]] int64_t order() const { return matrices[a].rows; }
  [[nodiscard]] bool is_eigenproblem() const { return routine >= Routine::heev; }
  [[nodiscard]] bool has_sides() const { return routine >= Routine::trsm && routine <= Routine::hemm; }
  [[nodiscard]] Use use_of(int operand) const;
  // The numbers of those that are used and not empty.
  [[nodiscard]] std::vector<int> operands() const;

  // The Hermitian matrix that a triangle stands for, and A as a triangular one.
  [[nodiscard]] Picks hermitian() const;
  [[nodiscard]] Picks triangular() const;

  // Of LAPACK's algorithms.
  [[nodiscard]] double flops() const;
  [[nodiscard]] size_t bytes() const;
  // As the summary shows it.
  [[nodiscard]] std::string name() const;
};

// Not the device's fault: the numbers admit no result.
class BadNumbers : public Failure {
public:
  explicit BadNumbers(const std::string& message, int minor = 0)
      : Failure(CLSTREAM_INVALID_ARGUMENT, message), minor_(minor) {}
  // The order of the first leading minor that is not positive definite, if that is the cause. Otherwise 0.
  [[nodiscard]] int minor() const { return minor_; }

private:
  int minor_;
};

inline Matrix block_of(const Matrix& whole, int64_t row, int64_t column, int64_t rows, int64_t columns) {
  return {whole.at(row, column), rows, columns, whole.ld, whole.element_bytes};
}

inline size_t packed_bytes(const Matrix& matrix) { return matrix.rows * matrix.columns * matrix.element_bytes; }

}  // namespace clstream::core::dense
