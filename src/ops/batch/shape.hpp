// The dimensions of one product, and how people write them.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "base/text.hpp"

namespace clstream::core {

// Kernels index within a block by int, with room to round up to whole tiles.
constexpr int64_t max_block_elements = int64_t{1} << 30;

constexpr bool is_valid_block(int rows, int columns) {
  return rows > 0 && columns > 0 && int64_t{rows} * columns <= max_block_elements;
}

struct Shape {
  int m = 0, n = 0, k = 0;

  [[nodiscard]] bool is_valid() const { return is_valid_block(m, k) && is_valid_block(k, n) && is_valid_block(m, n); }
  [[nodiscard]] std::string name() const {
    return std::to_string(m) + 'x' + std::to_string(n) + 'x' + std::to_string(k);
  }
  auto operator<=>(const Shape&) const = default;
};

constexpr const char* how_to_write_a_shape =
    "write MxNxK, such as 5x13x13, or one number for a cube; dimensions are positive, and no block exceeds 2^30 "
    "elements";

inline std::optional<Shape> parse_shape(std::string_view text) {
  const std::string lower = lowercase(text);
  constexpr std::string_view separators = "x,;*";
  const auto words = split(lower, std::string(separators) + " \t\r\n");
  const auto marks =
      std::ranges::count_if(lower, [&](char letter) { return separators.find(letter) != std::string::npos; });
  if ((words.size() != 1 && words.size() != 3) || marks >= std::ssize(words)) return std::nullopt;
  const auto dimension = [&](size_t i) { return parse_number(words[i % words.size()]).value_or(0); };
  const Shape shape{dimension(0), dimension(1), dimension(2)};
  return shape.is_valid() ? std::optional(shape) : std::nullopt;
}

}  // namespace clstream::core
