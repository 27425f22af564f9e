// libclstream-gemm for C++20. See gemm.h for the rules.
#pragma once

#include <clstream/gemm.h>

#include <algorithm>
#include <clstream/clstream.hpp>

namespace clstream {

// Borrows a column-major matrix in device memory.
template <class T>
class Matrix {
public:
  // Columns are `ld` elements apart. If that is 0, they follow each other.
  Matrix(Span<T> elements, int rows, int columns, int ld = 0)
      : elements_(elements), rows_(rows), columns_(columns), ld_(ld != 0 ? ld : std::max(rows, 1)) {
    const size_t reach = rows > 0 && columns > 0 && ld_ > 0 ? size_t{1} * ld_ * (columns - 1) + rows : 0;
    detail::require(reach <= elements.size(), "a matrix needs more elements than it has", reach, elements.size());
  }
  operator Matrix<const T>() const { return {elements_, rows_, columns_, ld_}; }

  [[nodiscard]] T* data() const noexcept { return elements_.data(); }
  [[nodiscard]] int rows() const noexcept { return rows_; }
  [[nodiscard]] int columns() const noexcept { return columns_; }
  [[nodiscard]] int ld() const noexcept { return ld_; }

private:
  Span<T> elements_;
  int rows_, columns_, ld_;
};

// C = alpha op(A) op(B) + beta C, asynchronously.
template <BatchElement T>
void gemm(char op_a, char op_b, std::type_identity_t<T> alpha, std::type_identity_t<Matrix<const T>> a,
          std::type_identity_t<Matrix<const T>> b, std::type_identity_t<T> beta, Matrix<T> c, StreamView stream = {}) {
  const auto sides = [](char op, Matrix<const T> x) {
    return op == 'N' || op == 'n' ? std::pair(x.rows(), x.columns()) : std::pair(x.columns(), x.rows());
  };
  const auto [m, k] = sides(op_a, a);
  const auto [depth, n] = sides(op_b, b);
  detail::require(k == depth, "the columns of op(A) and the rows of op(B) differ", k, depth);
  detail::require(m == c.rows(), "the rows of op(A) and of C differ", m, c.rows());
  detail::require(n == c.columns(), "the columns of op(B) and of C differ", n, c.columns());
  check(clstream_gemm(stream.get(), type_of<T>, op_a, op_b, m, n, k, {std::real(alpha), std::imag(alpha)}, a.data(),
                      a.ld(), b.data(), b.ld(), {std::real(beta), std::imag(beta)}, c.data(), c.ld()));
}

// C = alpha op(A) op(A)^H + beta C, in the triangle 'L' or 'U'.
template <BatchElement T>
void herk(char triangle, char op, double alpha, std::type_identity_t<Matrix<const T>> a, double beta, Matrix<T> c,
          StreamView stream = {}) {
  const auto [n, k] = op == 'N' || op == 'n' ? std::pair(a.rows(), a.columns()) : std::pair(a.columns(), a.rows());
  detail::require(n == c.rows(), "the rows of op(A) and of C differ", n, c.rows());
  detail::require(n == c.columns(), "the rows of op(A) and the columns of C differ", n, c.columns());
  check(clstream_herk(stream.get(), type_of<T>, triangle, op, n, k, alpha, a.data(), a.ld(), beta, c.data(), c.ld()));
}

}  // namespace clstream
