// The batch engine: C += alpha A B over a list of blocks, in any order, with repeated C.
#pragma once

#include <climits>

#include "base/arithmetic.hpp"
#include "ops/batch/shape.hpp"
#include "ops/operands.hpp"
#include "runtime/stream.hpp"

namespace clstream::core {

constexpr int max_batch_count = 1 << 30;

inline void require_count(int count) {
  require(count >= 0 && count <= max_batch_count, "the count {} is not between 0 and {}", count, max_batch_count);
}

// The batch engine counts in ints.
constexpr int parts_in(int64_t total, int64_t part) { return static_cast<int>(ceil_div(total, part)); }

// A list of records of `stride` ints each: the offsets of A, B and C or, if there are more, m, n, k and then those.
struct Records {
  // Our own copies of host records hold the shape in one int, with this many bits for each of m, n and k.
  static constexpr int compact_stride = 4;
  static constexpr int compact_bits = 10;

  int count = 0;
  int stride = 3;
  int index_base = 0;
  const int* host = nullptr;    // needed if the records hold shapes; used only during the call
  const int* device = nullptr;  // if null, the host's are uploaded

  [[nodiscard]] bool have_shapes() const { return stride > 3; }
  [[nodiscard]] int first_offset_field() const { return std::min(stride - 3, 3); }
  [[nodiscard]] size_t bytes() const { return sizeof(int) * stride * count; }
};

struct Batch {
  static constexpr int b_never_transposed = 0;
  static constexpr int b_always_transposed = INT_MAX;

  ElementType type;
  clstream_scalar alpha{1, 0};
  Shape shape;                                // if the records have none
  int transposed_up_to = b_never_transposed;  // a B is stored n x k if neither exceeds this, else k x n
  const void* a = nullptr;
  const void* b = nullptr;
  void* c = nullptr;
  Records records;
  const size_t* sizes = nullptr;  // the elements of a, b and c, if every block is to be held to those
};

// Unless this throws CLSTREAM_DEVICE_LOST, a failure leaves C untouched.
void multiply(Stream& stream, const Batch& batch);

}  // namespace clstream::core
