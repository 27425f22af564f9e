// GEMMs that check themselves against a plain loop, by whichever way they are computed.
#pragma once

#include <clstream/gemm.h>

#include <algorithm>

#include "problem.hpp"

extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const void*,
                       const int*, const void*, const int*, const double*, void*, const int*);

struct Stored {
  int rows, columns, ld;
  std::vector<Number> values;

  // The gaps between the columns hold `gap`.
  Stored(clstream_type type, char op, int height, int width, Number gap, std::mt19937& random)
      : rows(op == 'N' ? height : width),
        columns(op == 'N' ? width : height),
        ld(std::max(rows, 1) + int(random() % 3)),
        values(size_t(ld) * columns + 1, gap) {
    for (int j = 0; j < columns; ++j)
      std::generate_n(&values[size_t(j) * ld], rows, [&] { return random_number(type, random); });
  }

  [[nodiscard]] Number at(char op, int i, int j) const {
    const Number value = op == 'N' ? values[size_t(j) * ld + i] : values[size_t(i) * ld + j];
    return op == 'C' ? std::conj(value) : value;
  }
};

struct Case {
  clstream_type type;
  char op_a, op_b;
  int m, n, k;
  Number alpha = is_complex(type) ? Number(0.5, -1.25) : -0.75;
  Number beta = is_complex(type) ? Number(-0.25, 2) : 1.5;
  double magnitude = 1;  // of the result
  std::mt19937 random{unsigned(m * 10007 + n * 101 + k)};
  Stored a{type, op_a, m, k, NAN, random}, b{type, op_b, k, n, NAN, random}, c{type, 'N', m, n, 7, random};

  [[nodiscard]] Number expected(int i, int j) const {
    Number sum = 0;
    for (int l = 0; alpha != 0.0 && l < k; ++l) {
      const Number x = a.at(op_a, i, l);
      const Number y = b.at(op_b, l, j);
      sum += is_complex(type) ? x * y : x.real() * y.real();
    }
    return (is_complex(type) ? alpha * sum : alpha.real() * sum.real()) + (beta == 0.0 ? 0 : beta * c.at('N', i, j));
  }

  void check_result(const Bytes& bytes) const {
    INFO("type ", type, ", ", op_a, op_b, " ", m, "x", n, "x", k);
    const auto result = decode(bytes, type);
    const bool single = type == CLSTREAM_FLOAT || type == CLSTREAM_COMPLEX_FLOAT;
    const double tolerance = (single ? 3e-7 : 6e-16) * (k + 10) * magnitude;
    int wrong = 0;
    for (size_t at = 0; at < result.size(); ++at) {
      const int i = int(at % c.ld);
      const int j = int(at / c.ld);
      const Number want = i < m && j < n ? expected(i, j) : c.values[at];
      const bool both_nan = std::isnan(want.real()) && std::isnan(result[at].real());
      wrong += both_nan || result[at] == want || std::abs(result[at] - want) <= tolerance ? 0 : 1;
    }
    CHECK(wrong == 0);
  }

  [[nodiscard]] Bytes on_device(clstream_stream* stream = nullptr) const {
    const size_t lead = element_bytes(type);
    const OnDevice on_a(encode(a.values, type), lead);
    const OnDevice on_b(encode(b.values, type), 3 * lead);
    const OnDevice on_c(encode(c.values, type), lead);
    OK(clstream_gemm(stream, type, op_a, op_b, m, n, k, {alpha.real(), alpha.imag()}, on_a.get(), a.ld, on_b.get(),
                     b.ld, {beta.real(), beta.imag()}, on_c.get(), c.ld));
    return on_c.read(stream);
  }

  [[nodiscard]] Bytes by_dgemm() const {
    Bytes result = encode(c.values, type);
    const std::array factors{alpha.real(), beta.real()};
    dgemm_(&op_a, &op_b, &m, &n, &k, factors.data(), encode(a.values, type).data(), &a.ld,
           encode(b.values, type).data(), &b.ld, &factors[1], result.data(), &c.ld);
    return result;
  }

  [[nodiscard]] Bytes on_host() const {
    Bytes result = encode(c.values, type);
    OK(clstream_gemm_host(type, op_a, op_b, m, n, k, {alpha.real(), alpha.imag()}, encode(a.values, type).data(), a.ld,
                          encode(b.values, type).data(), b.ld, {beta.real(), beta.imag()}, result.data(), c.ld));
    return result;
  }

  void check_on_device(clstream_stream* stream = nullptr) const { check_result(on_device(stream)); }
  void check_on_host() const { check_result(on_host()); }
};

template <class Check>
void for_telling_cases(const Check& check) {
  std::mt19937 random(6);
  const auto size = [&] { return 1 + int(random() % 150); };
  for (const clstream_type type : all_types) {
    check(Case{type, 'N', 'N', 257, 259, 17});
    for (const char op_a : {'N', 'T', 'C'}) {
      for (const char op_b : {'N', 'T', 'C'}) check(Case{type, op_a, op_b, size(), size(), size()});
    }
    check(Case{type, 'N', 'N', 1, 1, 1});
    check(Case{type, 'C', 'N', 3, 5, 20011});
    check(Case{type, 'N', 'T', 5, 3, 0});
    Case ignores_c{type, 'N', 'T', 9, 7, 600, 1, 0};
    std::fill_n(ignores_c.c.values.begin(), 9, NAN);
    check(ignores_c);
    Case ignores_a{type, 'T', 'N', 9, 7, 5, 0};
    std::ranges::fill(ignores_a.a.values, NAN);
    check(ignores_a);
  }
  Case not_finite{CLSTREAM_DOUBLE, 'N', 'N', 13, 11, 5};
  not_finite.a.values[4 * not_finite.a.ld + 12] = INFINITY;
  not_finite.b.values[0] = NAN;
  check(not_finite);
  // alpha times either factor alone would overflow, or vanish.
  for (const double scale : {1e200, 1e-200}) {
    for (const bool is_a : {true, false}) {
      Case extreme{CLSTREAM_DOUBLE, 'T', 'N', 5, 3, 600, scale, 0};
      for (Number& value : (is_a ? extreme.a : extreme.b).values) value *= scale;
      for (Number& value : (is_a ? extreme.b : extreme.a).values) value /= scale;
      extreme.magnitude = scale;
      check(extreme);
    }
  }
  check(Case{CLSTREAM_DOUBLE, 'N', 'T', 70001, 3, 2});
  check(Case{CLSTREAM_DOUBLE, 'T', 'N', 2, 8201, 3});
  check(Case{CLSTREAM_DOUBLE, 'T', 'N', 2, 1, 1500007});
}
