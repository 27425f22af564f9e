// The ranks that make a call together: a grid of BLACS, or this process alone. No MPI is called, so its binary
// interface does not matter.
#pragma once

#include <climits>
#include <functional>
#include <span>

#include "ops/dense/problem.hpp"

namespace clstream::core::dense {

// A function of the program's, by its name. Null if there is none.
using Finder = std::function<void*(const char*)>;

// A descriptor of ScaLAPACK.
struct Distribution {
  int type, context, rows, columns, row_block, column_block, first_row_rank, first_column_rank, ld;
};

// This rank's blocks of a matrix.
struct Share {
  std::byte* data = nullptr;
  Distribution distribution{};

  static Share whole(void* data, int ld) {
    return {static_cast<std::byte*>(data), {1, 0, 0, 0, INT_MAX, INT_MAX, 0, 0, ld}};
  }
};

// One direction of a grid.
struct Axis {
  int ranks = 1, own = 0;

  // How many of `length` rows or columns this rank has.
  [[nodiscard]] int64_t count(int64_t length, int64_t block, int first_rank) const;
  // The number of its first block.
  [[nodiscard]] int first_block(int first_rank) const { return (own - first_rank + ranks) % ranks; }
};

class Ranks {
public:
  Ranks() = default;
  // Throws if the program lacks a function of BLACS, or this process is not in that context.
  Ranks(int context, const Finder& find);

  [[nodiscard]] int count() const { return rows.ranks * columns.ranks; }
  [[nodiscard]] bool is_first() const { return rows.own == 0 && columns.own == 0; }

  // All ranks call these together. They also wait for each other.

  // Each gets the first one's numbers.
  void spread(std::span<double> numbers) const;
  [[nodiscard]] bool all_agree(bool is_true_here) const;
  void wait_for_all() const { static_cast<void>(all_agree(true)); }
  // Between the ranks' blocks and some columns that only the first rank has, by ScaLAPACK's own redistribution.
  void redistribute(const Share& share, int64_t first_column, const Matrix& strip, bool gathers) const;

  Axis rows, columns;

private:
  void add_up(std::span<double> numbers) const;

  int context_ = 0;
  void *sum_ = nullptr, *redistribute_real_ = nullptr, *redistribute_complex_ = nullptr;
};

}  // namespace clstream::core::dense
