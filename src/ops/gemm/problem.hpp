// The arguments of one GEMM, and how to cut it into smaller ones.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <string>

#include "base/arithmetic.hpp"
#include "base/element.hpp"
#include "ops/rows.hpp"

namespace clstream::core::gemm {

// A column-major matrix as it is stored, on the host or on a device.
struct Matrix {
  std::byte* data;
  int64_t rows, columns, ld;
  int64_t element_bytes;

  [[nodiscard]] std::byte* at(int64_t row, int64_t column) const { return data + (column * ld + row) * element_bytes; }
  [[nodiscard]] Rows as_rows() const {
    return {data, size_t(rows * element_bytes), size_t(ld * element_bytes), size_t(columns)};
  }
  // Up to the end of the last column.
  [[nodiscard]] size_t reach_bytes() const {
    const size_t elements = (columns - 1) * ld + rows;
    return std::min(elements, SIZE_MAX / element_bytes) * element_bytes;
  }
};

// The part of C that a Hermitian update keeps to. Matches Triangle in kernels/gemm/gemm.cl.
struct Triangle {
  int side = 0;      // 1 for the lower one, -1 for the upper one, and 0 for all of C
  int diagonal = 0;  // the column in which the first row meets it

  [[nodiscard]] bool reaches(int64_t rows, int64_t columns) const {
    return side == 0 || (side > 0 ? rows - 1 + diagonal >= 0 : diagonal <= columns - 1);
  }
};

struct Gemm {
  ElementType type;
  char op_a, op_b;
  int64_t m, n, k;
  std::complex<double> alpha;
  const void* a;
  int64_t lda;
  const void* b;
  int64_t ldb;
  std::complex<double> beta;
  void* c;
  int64_t ldc;
  Triangle triangle{};

  static constexpr bool is_plain(char op) { return op == 'N' || op == 'n'; }
  static constexpr bool is_conjugate(char op) { return op == 'C' || op == 'c'; }
  static constexpr bool is_op(char op) { return is_plain(op) || is_conjugate(op) || op == 'T' || op == 't'; }

  [[nodiscard]] Matrix stored_a() const { return stored(a, op_a, m, k, lda); }
  [[nodiscard]] Matrix stored_b() const { return stored(b, op_b, k, n, ldb); }
  [[nodiscard]] Matrix stored_c() const { return stored(c, 'N', m, n, ldc); }

  // What BLAS would refuse, or null.
  [[nodiscard]] const char* objection() const {
    if (!is_op(op_a) || !is_op(op_b)) return "an op is none of N, T and C";
    if (m < 0 || n < 0 || k < 0) return "a dimension is negative";
    if (lda < std::max<int64_t>(stored_a().rows, 1)) return "lda is less than the rows of A as it is stored";
    if (ldb < std::max<int64_t>(stored_b().rows, 1)) return "ldb is less than the rows of B as it is stored";
    return ldc < std::max<int64_t>(m, 1) ? "ldc is less than the rows of C" : nullptr;
  }
  [[nodiscard]] bool has_product() const { return k > 0 && alpha != 0.0; }
  [[nodiscard]] bool changes_c() const { return m > 0 && n > 0 && (has_product() || beta != 1.0); }
  [[nodiscard]] double flops() const { return type.flops(*this) / (triangle.side == 0 ? 1 : 2); }
  // As the summary shows it.
  [[nodiscard]] std::string name() const {
    const char* routine = triangle.side == 0 ? "GEMM" : (type.components == 2 ? "HERK" : "SYRK");
    return fmt::format("{}{} {}{} {}x{}x{}", type.letter(), routine, char(std::toupper(op_a)), char(std::toupper(op_b)),
                       m, n, k);
  }
  [[nodiscard]] double bytes() const { return (1.0 * m * k + 1.0 * k * n + 1.0 * m * n) * type.bytes(); }

  // Up to `most` of the rows, columns or depths from `first` on.
  [[nodiscard]] Gemm rows(int64_t first, int64_t most) const {
    Gemm piece = *this;
    piece.m = std::min(most, m - first);
    piece.a = is_plain(op_a) ? stored_a().at(first, 0) : stored_a().at(0, first);
    piece.c = stored_c().at(first, 0);
    piece.triangle.diagonal += static_cast<int>(first);
    return piece;
  }
  [[nodiscard]] Gemm columns(int64_t first, int64_t most) const {
    Gemm piece = *this;
    piece.n = std::min(most, n - first);
    piece.b = is_plain(op_b) ? stored_b().at(0, first) : stored_b().at(first, 0);
    piece.c = stored_c().at(0, first);
    piece.triangle.diagonal -= static_cast<int>(first);
    return piece;
  }
  // Only the part that starts at depth 0 applies beta.
  [[nodiscard]] Gemm depths(int64_t first, int64_t most) const {
    Gemm piece = *this;
    piece.k = std::min(most, k - first);
    piece.a = is_plain(op_a) ? stored_a().at(0, first) : stored_a().at(first, 0);
    piece.b = is_plain(op_b) ? stored_b().at(first, 0) : stored_b().at(0, first);
    if (first > 0) piece.beta = 1;
    return piece;
  }

private:
  [[nodiscard]] Matrix stored(const void* data, char op, int64_t height, int64_t width, int64_t ld) const {
    return {static_cast<std::byte*>(const_cast<void*>(data)), is_plain(op) ? height : width,
            is_plain(op) ? width : height, ld, int64_t(type.bytes())};
  }
};

}  // namespace clstream::core::gemm
