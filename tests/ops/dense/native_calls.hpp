// Calls of dense.h, each checked by LAPACK's measure.
#pragma once

#include <clstream/dense.h>

#include "stored.hpp"
#include "support.hpp"

// At an interior pointer.
struct DeviceMatrix {
  Stored host;
  OnDevice<double> device{host.reals, 6};

  [[nodiscard]] double* get() const { return device.get(); }
  [[nodiscard]] bool is_unchanged() const { return have_same_bits(device.read(), host.reals); }
  [[nodiscard]] Dense read() const {
    Stored now = host;
    now.reals = device.read();
    return now.read();
  }
};

struct NativeCalls {
  bool is_complex;
  char triangle;
  clstream_type type = is_complex ? CLSTREAM_COMPLEX_DOUBLE : CLSTREAM_DOUBLE;

  [[nodiscard]] DeviceMatrix half(const Dense& a) const { return {{is_complex, triangle, a}}; }
  [[nodiscard]] DeviceMatrix whole(const Dense& a) const { return {{is_complex, 'A', a}}; }
  // The imaginary parts of its diagonal are NaN too.
  [[nodiscard]] DeviceMatrix hermitian(Dense a) const {
    for (int i = 0; i < a.rows; ++i) a(i, i).imag(NAN);
    return half(a);
  }

  void check_factor_and_inverse(const Dense& a) const {
    const DeviceMatrix on_a = hermitian(a);
    int minor = -1;
    OK(clstream_potrf(nullptr, type, triangle, a.rows, on_a.get(), on_a.host.ld, &minor));
    CHECK(minor == 0);
    CHECK(factor_ratio(triangle, a, on_a.read()) < linear_threshold);
    OK(clstream_potri(nullptr, type, triangle, a.rows, on_a.get(), on_a.host.ld));
    CHECK(inverse_ratio(a, hermitian_from(triangle, on_a.read())) < linear_threshold);
  }

  void check_solve_and_product(char side, char op, char diagonal, Complex alpha, Dense a, const Dense& b) const {
    const Dense t = with_op(op, triangular_from(triangle, a, diagonal));
    for (int i = 0; diagonal == 'U' && i < a.rows; ++i) a(i, i) = NAN;
    const DeviceMatrix on_a = half(a);
    const auto result_of = [&](auto* routine) {
      const DeviceMatrix on_b = whole(b);
      OK(routine(nullptr, type, side, triangle, op, diagonal, b.rows, b.columns, {alpha.real(), alpha.imag()},
                 on_a.get(), on_a.host.ld, on_b.get(), on_b.host.ld));
      return on_b.read();
    };
    const auto ratio = [&](const Dense& product, const Dense& other) {
      return side == 'L' ? product_ratio(product, t, other) : product_ratio(product, other, t);
    };
    CHECK(ratio(alpha * b, result_of(clstream_trsm)) < linear_threshold);
    CHECK(ratio(result_of(clstream_trmm), alpha * b) < linear_threshold);
    CHECK(on_a.is_unchanged());
  }

  // With a beta of 0, C is NaN.
  void check_hermitian_product(char side, Complex alpha, const Dense& a, const Dense& b, Complex beta) const {
    const DeviceMatrix on_a = hermitian(a);
    const DeviceMatrix on_b = whole(b);
    const DeviceMatrix on_c = whole(Complex(beta == 0.0 ? NAN : 2) * b);
    OK(clstream_hemm(nullptr, type, side, triangle, b.rows, b.columns, {alpha.real(), alpha.imag()}, on_a.get(),
                     on_a.host.ld, on_b.get(), on_b.host.ld, {beta.real(), beta.imag()}, on_c.get(), on_c.host.ld));
    const Dense added = 2.0 * beta * b;
    CHECK((side == 'L' ? product_ratio(on_c.read(), a, alpha * b, &added)
                       : product_ratio(on_c.read(), alpha * b, a, &added)) < linear_threshold);
  }

  void check_eigenvectors(const Dense& a) const {
    const DeviceMatrix on_a = hermitian(a);
    const DeviceMatrix vectors = whole(Complex(NAN) * a);
    const OnDevice values(std::vector<double>(a.rows), 1);
    OK(clstream_heev(nullptr, type, triangle, a.rows, on_a.get(), on_a.host.ld, values.get(), vectors.get(),
                     vectors.host.ld));
    CHECK(eigen_ratio(a, identity(a.rows), values.read(), vectors.read()) < eigen_threshold);
    CHECK(on_a.is_unchanged());
    check_phases(vectors.read());
  }

  // LAPACK's reflectors leave that row of the real eigenvectors alone.
  void check_phases(const Dense& vectors) const {
    double largest = 0;
    for (int j = 0; j < vectors.columns; ++j)
      largest = std::max(largest, std::abs(vectors(triangle == 'L' ? 0 : vectors.rows - 1, j).imag()));
    CHECK(largest == 0);
  }

  // The vectors replace A.
  void check_generalised(const Dense& a, const Dense& b) const {
    const DeviceMatrix on_a = whole(a);
    const DeviceMatrix on_b = hermitian(b);
    const OnDevice values(std::vector<double>(a.rows), 1);
    OK(clstream_hegv(nullptr, type, triangle, a.rows, on_a.get(), on_a.host.ld, on_b.get(), on_b.host.ld, values.get(),
                     on_a.get(), on_a.host.ld, nullptr));
    CHECK(eigen_ratio(a, b, values.read(), on_a.read()) < eigen_threshold);
    CHECK(factor_ratio(triangle, b, on_b.read()) < linear_threshold);
  }
};
