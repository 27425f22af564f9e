// Operations on vectors. clstream/vector.h has the rules.
#pragma once

#include <clstream/vector.h>

#include "ops/operands.hpp"
#include "runtime/stream.hpp"

namespace clstream::core {

struct Strided {
  const void* start = nullptr;
  ptrdiff_t stride = 1;
};

// Without a second vector, x and y are the same.
struct Vectors {
  ElementType type;
  size_t count;
  Strided x, y;
};

// y = alpha x + beta y
void combine(Stream& stream, const Vectors& vectors, const clstream_factor& alpha, const clstream_factor& beta);
// Ahead of its first use.
void build_combine_kernel(Device& device, ElementType type);

enum class Reduction { sum, dot, conjugate_dot, norm, largest };
void reduce(Stream& stream, Reduction reduction, const Vectors& vectors, void* result, long long* index = nullptr);

}  // namespace clstream::core
