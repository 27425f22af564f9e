// A matrix as a program stores it: in one triangle or whole, with gaps between its columns. All the rest is NaN.
#pragma once

#include <algorithm>
#include <cstring>

#include "matrices.hpp"

struct Stored {
  bool is_complex;
  char triangle;  // or 'A' for all
  int rows, columns, ld = rows + 3;
  std::vector<double> reals = std::vector<double>(at(0, columns), NAN);

  Stored(bool is_complex, char triangle, const Dense& a)
      : is_complex(is_complex), triangle(triangle), rows(a.rows), columns(a.columns) {
    for_each_element([&](int i, int j) { std::memcpy(&reals[at(i, j)], &a(i, j), element_bytes()); });
  }

  [[nodiscard]] size_t element_bytes() const { return is_complex ? 16 : 8; }
  [[nodiscard]] size_t at(int i, int j) const { return (size_t{1} * j * ld + i) * (is_complex ? 2 : 1); }

  // All NaN if anything else has been written.
  [[nodiscard]] Dense read() const {
    Dense a{rows, columns};
    std::vector<double> rest = reals;
    for_each_element([&](int i, int j) {
      a(i, j) = {reals[at(i, j)], is_complex ? reals[at(i, j) + 1] : 0};
      std::fill(rest.data() + at(i, j), rest.data() + at(i + 1, j), NAN);
    });
    return std::ranges::all_of(rest, [](double real) { return std::isnan(real); }) ? a : Complex(NAN) * a;
  }

  void for_each_element(const auto& visit) const {
    for (int j = 0; j < columns; ++j) {
      for (int i = 0; i < rows; ++i) {
        if (is_in(triangle, i, j)) visit(i, j);
      }
    }
  }
};

inline bool have_same_bits(const std::vector<double>& one, const std::vector<double>& other) {
  return one.size() == other.size() && std::memcmp(one.data(), other.data(), one.size() * sizeof(double)) == 0;
}
