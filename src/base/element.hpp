// The four types of element that the ops compute with.
#pragma once

#include <array>
#include <bit>
#include <compare>

#include "base/error.hpp"
#include "base/text.hpp"

namespace clstream::core {

enum class Precision { fp32, fp64 };

constexpr const char* real_name(Precision precision) { return precision == Precision::fp64 ? "double" : "float"; }

struct ElementType {
  Precision precision = Precision::fp64;
  int components = 1;  // 2 for complex numbers

  template <class Number>
  static constexpr ElementType of() {
    constexpr int components = std::is_floating_point_v<Number> ? 1 : 2;
    return {sizeof(Number) == components * sizeof(double) ? Precision::fp64 : Precision::fp32, components};
  }

  [[nodiscard]] constexpr bool is_double() const { return precision == Precision::fp64; }
  [[nodiscard]] constexpr bool is_real() const { return components == 1; }
  [[nodiscard]] constexpr size_t real_bytes() const { return is_double() ? sizeof(double) : sizeof(float); }
  [[nodiscard]] constexpr size_t bytes() const { return components * real_bytes(); }
  // From 0, in the order of BLAS's letters.
  [[nodiscard]] constexpr int index() const { return 2 * (components - 1) + (is_double() ? 1 : 0); }
  [[nodiscard]] constexpr char letter() const { return "SDCZ"[index()]; }
  [[nodiscard]] std::string name() const { return std::string(is_real() ? "" : "complex ") + real_name(precision); }
  // Of a product of matrices with the dimensions size.m, size.n and size.k.
  [[nodiscard]] double flops(const auto& size) const {
    return 2.0 * components * components * size.m * size.n * size.k;
  }

  void require_fits(clstream_scalar value, const char* role) const {
    require(!is_real() || value.imag == 0, "{} has the imaginary part {}, but the type is real", role, value.imag);
  }
  // Two reals, as kernels take a factor in either precision.
  [[nodiscard]] std::array<std::byte, 16> scalar_bytes(clstream_scalar value) const {
    using Bytes = std::array<std::byte, 16>;
    if (is_double()) return std::bit_cast<Bytes>(value);
    return std::bit_cast<Bytes>(std::array<float, 4>{static_cast<float>(value.real), static_cast<float>(value.imag)});
  }
  auto operator<=>(const ElementType&) const = default;
};

inline ElementType element_type(clstream_type type) {
  require(type >= CLSTREAM_FLOAT && type <= CLSTREAM_COMPLEX_DOUBLE, "{} is no clstream_type", static_cast<int>(type));
  const bool is_double = type == CLSTREAM_DOUBLE || type == CLSTREAM_COMPLEX_DOUBLE;
  return {is_double ? Precision::fp64 : Precision::fp32, type <= CLSTREAM_DOUBLE ? 1 : 2};
}

constexpr const char* how_to_write_a_type = "expected float, double, complex float or complex double";

inline std::optional<ElementType> parse_type(std::string_view text) {
  const std::string lower = lowercase(text);
  const auto words = split(lower, " -_\t\r\n");
  const bool complex = words.size() == 2 && words[0] == "complex";
  if (words.size() != (complex ? 2 : 1) || (words.back() != "float" && words.back() != "double")) return std::nullopt;
  return ElementType{words.back() == "double" ? Precision::fp64 : Precision::fp32, complex ? 2 : 1};
}

}  // namespace clstream::core
