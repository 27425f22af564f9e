// Cutting a length into parts.
#pragma once

#include <cstdint>

namespace clstream::core {

constexpr int64_t ceil_div(int64_t total, int64_t part) { return (total + part - 1) / part; }
constexpr int64_t round_up(int64_t total, int64_t part) { return ceil_div(total, part) * part; }
// The width of the fewest, and then most equal, parts of `total` that are at most `most` wide.
template <class Width>
constexpr Width even_part(int64_t total, Width most) {
  return static_cast<Width>(ceil_div(total, ceil_div(total, most)));
}

}  // namespace clstream::core
