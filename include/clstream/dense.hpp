// libclstream-dense for C++20. See dense.h for the rules.
#pragma once

#include <clstream/dense.h>

#include <clstream/gemm.hpp>

namespace clstream {

template <class T>
concept DenseElement = std::same_as<T, double> || std::same_as<T, std::complex<double>>;

namespace detail {

template <class T>
using Input = std::type_identity_t<Matrix<const T>>;

template <class T>
void require_shape(const char* role, Matrix<T> matrix, int rows, int columns) {
  require(matrix.rows() == rows, (std::string(role) + " has the wrong number of rows").c_str(), matrix.rows(), rows);
  require(matrix.columns() == columns, (std::string(role) + " has the wrong number of columns").c_str(),
          matrix.columns(), columns);
}

template <class T>
void require_sides_match(char side, Input<T> a, Matrix<T> b) {
  const int order = side == 'R' || side == 'r' ? b.columns() : b.rows();
  require_shape("A", a, order, order);
}

template <class T>
void require_eigenproblem(Input<T> a, Span<double> values, Matrix<T> vectors) {
  require_shape("A", a, a.rows(), a.rows());
  require_shape("the matrix of vectors", vectors, a.rows(), a.rows());
  require(values.size() == size_t{1} * a.rows(), "the number of values and the order differ", values.size(), a.rows());
}

}  // namespace detail

// Cholesky's factor. If A is not positive definite, the error's message names the minor.
template <DenseElement T>
void potrf(char triangle, Matrix<T> a, StreamView stream = {}) {
  detail::require_shape("A", a, a.rows(), a.rows());
  check(clstream_potrf(stream.get(), type_of<T>, triangle, a.rows(), a.data(), a.ld(), nullptr));
}

// The inverse, from that factor.
template <DenseElement T>
void potri(char triangle, Matrix<T> a, StreamView stream = {}) {
  detail::require_shape("A", a, a.rows(), a.rows());
  check(clstream_potri(stream.get(), type_of<T>, triangle, a.rows(), a.data(), a.ld()));
}

// B = alpha op(A)^-1 B, or alpha B op(A)^-1.
template <DenseElement T>
void trsm(char side, char triangle, char op, char diagonal, std::type_identity_t<T> alpha, detail::Input<T> a,
          Matrix<T> b, StreamView stream = {}) {
  detail::require_sides_match(side, a, b);
  check(clstream_trsm(stream.get(), type_of<T>, side, triangle, op, diagonal, b.rows(), b.columns(),
                      {std::real(alpha), std::imag(alpha)}, a.data(), a.ld(), b.data(), b.ld()));
}

// B = alpha op(A) B, or alpha B op(A).
template <DenseElement T>
void trmm(char side, char triangle, char op, char diagonal, std::type_identity_t<T> alpha, detail::Input<T> a,
          Matrix<T> b, StreamView stream = {}) {
  detail::require_sides_match(side, a, b);
  check(clstream_trmm(stream.get(), type_of<T>, side, triangle, op, diagonal, b.rows(), b.columns(),
                      {std::real(alpha), std::imag(alpha)}, a.data(), a.ld(), b.data(), b.ld()));
}

// C = alpha A B + beta C, or alpha B A + beta C.
template <DenseElement T>
void hemm(char side, char triangle, std::type_identity_t<T> alpha, detail::Input<T> a, detail::Input<T> b,
          std::type_identity_t<T> beta, Matrix<T> c, StreamView stream = {}) {
  detail::require_sides_match(side, a, c);
  detail::require_shape("B", b, c.rows(), c.columns());
  check(clstream_hemm(stream.get(), type_of<T>, side, triangle, c.rows(), c.columns(),
                      {std::real(alpha), std::imag(alpha)}, a.data(), a.ld(), b.data(), b.ld(),
                      {std::real(beta), std::imag(beta)}, c.data(), c.ld()));
}

// A x = value x.
template <DenseElement T>
void heev(char triangle, detail::Input<T> a, Span<double> values, Matrix<T> vectors, StreamView stream = {}) {
  detail::require_eigenproblem(a, values, vectors);
  check(clstream_heev(stream.get(), type_of<T>, triangle, a.rows(), a.data(), a.ld(), values.data(), vectors.data(),
                      vectors.ld()));
}

// A x = value B x. B is replaced by its factor.
template <DenseElement T>
void hegv(char triangle, detail::Input<T> a, Matrix<T> b, Span<double> values, Matrix<T> vectors,
          StreamView stream = {}) {
  detail::require_eigenproblem(a, values, vectors);
  detail::require_shape("B", b, a.rows(), a.rows());
  check(clstream_hegv(stream.get(), type_of<T>, triangle, a.rows(), a.data(), a.ld(), b.data(), b.ld(), values.data(),
                      vectors.data(), vectors.ld(), nullptr));
}

}  // namespace clstream
