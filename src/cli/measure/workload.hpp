// The batches that are timed: real products of block-sparse matrices, with random values, and a check of the result.
#pragma once

#include <complex>

#include "base/element.hpp"
#include "ops/batch/shape.hpp"

namespace clstream::cli {

// Calls `visit` with a zero of that type.
auto with_number(clstream_type type, const auto& visit) {
  if (type == CLSTREAM_FLOAT) return visit(0.0F);
  if (type == CLSTREAM_DOUBLE) return visit(0.0);
  return type == CLSTREAM_COMPLEX_FLOAT ? visit(std::complex<float>()) : visit(std::complex<double>());
}

template <class Number>
using Wide = std::conditional_t<std::is_floating_point_v<Number>, double, std::complex<double>>;

// Sorted by C; sorted, over unrelated blocks; at random; and DBM's order.
inline const std::vector<std::string> orders{"product", "scatter", "shuffled", "by-k"};

// Single words, so that a description can be sent to another process as a line of text.
struct Description {
  std::string operation;
  std::string order = "-";  // of a batch
  // MxNxK, or the block sizes to draw from as a list (5,13) or a range (1-32).
  std::string sizes = "-";
  clstream_type type = CLSTREAM_DOUBLE;
  int count = 0;                // of products, grids or elements; 0 if it computes nothing
  const char* rival = nullptr;  // another operation of its op, to be timed beside it

  [[nodiscard]] core::Shape shape() const { return core::parse_shape(sizes).value(); }
};

// Throws if the text is neither a list nor a range.
std::vector<int> parse_sizes(const std::string& text);

struct Workload {
  using Values = std::vector<std::byte>;

  clstream_type type;
  std::vector<clstream_task> tasks;  // 0-based
  Values a, b, c;

  // Throws if the blocks outgrow 32-bit offsets.
  explicit Workload(const Description& description);
  [[nodiscard]] double flops() const;
  // Of the blocks that the tasks use, each counted once.
  [[nodiscard]] double bytes() const;
  // Whether `result` is c plus all the products, each B being stored n x k or else k x n.
  [[nodiscard]] bool is_solved_by(const Values& result, bool b_transposed) const;
};

}  // namespace clstream::cli
