// An array's descriptor, as gfortran has it from its version 8 on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace clstream::core {

template <size_t rank>
struct FortranArray {
  struct Axis {
    ptrdiff_t stride, lower, upper;

    [[nodiscard]] ptrdiff_t length() const { return upper < lower ? 0 : upper - lower + 1; }
  };
  static constexpr int8_t complex_type = 4;

  void* data;
  ptrdiff_t offset;
  size_t element_bytes;
  int version;
  int8_t dimensions, type;
  int16_t attribute;
  ptrdiff_t span;
  std::array<Axis, rank> axes;

  // Its elements, if they have that size and no gaps between them. Otherwise 0.
  [[nodiscard]] size_t packed_size(size_t bytes) const {
    ptrdiff_t size = data != nullptr && element_bytes == bytes && dimensions == rank ? 1 : 0;
    for (const Axis& axis : axes) size = axis.stride == size ? size * axis.length() : 0;
    return size;
  }
};

}  // namespace clstream::core
