// What the launches of all kernels for vectors share.
#pragma once

#include "ops/rows.hpp"
#include "ops/vectors/vectors.hpp"
#include "programs/kernel.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {

// Matches Walk in kernels/vectors/vectors.h.
struct Walk {
  int64_t count, span;
  int64_t x, x_stride, y, y_stride;
};

// Vectors that have been checked and found on the device.
struct Operands {
  ElementType type;
  Array x, y;
  Walk walk;

  // Throws if a stride or a range is wrong.
  static Operands of(const Device& device, const Vectors& vectors);
  // For self-tests. It is all ones and zeros but for the last element, which is 3, and spans several groups.
  static Operands known(Stream& stream, ElementType type);
  static constexpr int known_count = 70'001;

  // Sets the span, for no more groups than that.
  Grid divide(const Hardware& hardware, int64_t most_groups);
};

// The vector has elements, and its stride has been checked.
inline Rows rows_of(Strided vector, ElementType type, size_t count) {
  return {vector.start, type.bytes(), vector.stride * type.bytes(), count};
}

Source vector_source(const Hardware& hardware, ElementType type, std::string_view file,
                     std::span<const char* const> headers);

// The first reals of an array, in either precision.
std::vector<double> reals_of(Stream& stream, const Array& array, ElementType type, size_t count);

}  // namespace clstream::core
