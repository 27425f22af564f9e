// Equal pieces of memory at equal distances: the rows of a 2D copy, or the elements of a vector.
#pragma once

#include <algorithm>
#include <numeric>

#include "base/error.hpp"

namespace clstream::core {

// Lengths count bytes. There is at least one row, of at least one byte.
struct Rows {
  const void* start;
  size_t width, pitch, count;

  [[nodiscard]] bool are_contiguous() const { return count == 1 || pitch == width; }
  [[nodiscard]] size_t bytes() const { return width * count; }
  // From the start to the end of the last row.
  [[nodiscard]] size_t reach() const { return (count - 1) * pitch + width; }

  void require_valid(std::string_view role) const {
    constexpr size_t most = size_t{1} << 56;
    require(pitch >= width, "the pitch of {}, {} bytes, is less than the width of {}", role, pitch, width);
    require(pitch <= most / count, "{} would span {} times {} bytes, which no memory has", role, count, pitch);
  }

  // Exact, so that two rows of one matrix do not count as overlapping.
  [[nodiscard]] bool overlap(const Rows& other) const {
    const size_t first = first_ending_after(other.begin());
    // After so many, the rows stand to the other's as before.
    const size_t period = other.pitch / std::gcd(pitch, other.pitch);
    for (size_t i = first; i < std::min(count, first + period + 1); ++i) {
      const size_t at = begin() + i * pitch;
      const size_t j = other.first_ending_after(at);
      if (j >= other.count) return false;
      if (other.begin() + j * other.pitch < at + width) return true;
    }
    return false;
  }

private:
  [[nodiscard]] size_t begin() const { return reinterpret_cast<uintptr_t>(start); }
  [[nodiscard]] size_t first_ending_after(size_t address) const {
    return address < begin() + width ? 0 : (address - begin() - width) / pitch + 1;
  }
};

}  // namespace clstream::core
