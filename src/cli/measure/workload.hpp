// The batches that are timed: real products of block-sparse matrices, with random values, and a check of the result.
#pragma once

#include <clstream/clstream.h>

#include <iosfwd>
#include <string>
#include <vector>

namespace clstream::cli {

inline bool is_single(int type) { return type == CLSTREAM_FLOAT || type == CLSTREAM_COMPLEX_FLOAT; }
inline int components(int type) { return type == CLSTREAM_FLOAT || type == CLSTREAM_DOUBLE ? 1 : 2; }

// Single words, so that a description can be sent to another process as a line of text.
struct Description {
  // stack, launch (a tiny stack), mixed-stack or dbm; or, without a batch, one of the operations in bench_case*.cpp.
  std::string operation;
  // Of a batch: product (sorted by C), shuffled, by-k (DBM's order), or scatter (sorted, over unrelated blocks).
  std::string order = "-";
  // MxNxK, or the block sizes to draw from as a list (5,13) or a range (1-32).
  std::string sizes = "-";
  int type = CLSTREAM_DOUBLE;
  int count = 0;

  [[nodiscard]] bool is_batch() const { return order != "-"; }
  [[nodiscard]] bool is_gemm() const {
    return operation.starts_with("gemm") || operation == "blas" || operation == "herk";
  }
  [[nodiscard]] bool is_vector() const { return operation.starts_with("vector"); }
  [[nodiscard]] bool is_fft() const { return operation.starts_with("fft"); }
  [[nodiscard]] bool is_grid() const { return operation.starts_with("grid"); }
  [[nodiscard]] bool is_pw() const { return operation.starts_with("pw"); }
  [[nodiscard]] bool is_of_an_extra() const { return is_vector() || is_gemm() || is_fft() || is_grid() || is_pw(); }

  static std::vector<Description> of_vectors(int length) {
    std::vector<Description> list;
    for (const char* call : {"memcpy", "copy", "scale", "axpy", "dot", "norm", "sum", "largest"})
      list.push_back({std::string("vector-") + call, "-", std::to_string(length), CLSTREAM_DOUBLE, length});
    return list;
  }
  // An operation of GRID on a box of water.
  static Description of_grid(const char* call, int waters, bool skew) {
    return {std::string("grid-") + call, "-", std::to_string(waters) + (skew ? "H2O-skew" : "H2O"), CLSTREAM_DOUBLE,
            waters};
  }
};

std::ostream& operator<<(std::ostream& stream, const Description& description);
std::istream& operator>>(std::istream& stream, Description& description);

// Throws if the text is neither a list nor a range.
std::vector<int> parse_sizes(const std::string& text);

struct Workload {
  using Values = std::vector<std::byte>;

  clstream_type type;
  std::vector<clstream_task> tasks;  // 0-based
  Values a, b, c;

  // Throws if the blocks outgrow 32-bit offsets.
  explicit Workload(const Description& description);
  [[nodiscard]] size_t element_bytes() const;
  [[nodiscard]] double flops() const;
  // Of the blocks that the tasks use, each counted once.
  [[nodiscard]] double bytes() const;
  // Whether `result` is c plus all the products, each B being stored n x k or else k x n.
  [[nodiscard]] bool is_solved_by(const Values& result, bool b_transposed) const;
};

}  // namespace clstream::cli
