// A program's call of LAPACK or ScaLAPACK, as one of its ranks sees it.
#pragma once

#include "offload/dense/ranks.hpp"

namespace clstream::core::dense {

// Rows of one column that lie together on a rank.
struct Stretch {
  int64_t first_row, bytes;
  int64_t own_column, own_offset;  // among the rank's columns, and in bytes within that

  [[nodiscard]] std::byte* in(const Share& share, int64_t element_bytes) const {
    return share.data + own_column * share.distribution.ld * element_bytes + own_offset;
  }
};

struct Call {
  using Shares = std::array<Share, Problem::operand_count>;

  const char* entry;  // the name of the function that was called; the text must last
  Finder find;
  std::function<void()> original;
  Problem problem{};  // its matrices are only shapes
  Ranks ranks{};
  Shares shares{};  // every rank has all of the values

  // Visits those of that column which this rank has and the call uses.
  void for_each_stretch(int operand, int64_t column, const auto& visit) const {
    const Matrix& shape = problem.matrices[operand];
    const Distribution& at = shares[operand].distribution;
    const int64_t column_block = column / at.column_block;
    if (column_block % ranks.columns.ranks != ranks.columns.first_block(at.first_column_rank)) return;
    const Half half = problem.use_of(operand).half;
    const int64_t begin = half == Half::lower ? column : 0;
    const int64_t end = half == Half::upper ? column + 1 : shape.rows;
    const int64_t cycle = int64_t{at.row_block} * ranks.rows.ranks;
    const int64_t own_column = column_block / ranks.columns.ranks * at.column_block + column % at.column_block;
    int64_t own_row = 0;
    for (int64_t row = int64_t{at.row_block} * ranks.rows.first_block(at.first_row_rank); row < end; row += cycle) {
      const int64_t first = std::max(row, begin);
      const int64_t count = std::min(row + at.row_block, end) - first;
      if (count > 0)
        visit(Stretch{first, count * shape.element_bytes, own_column, (own_row + first - row) * shape.element_bytes});
      own_row += at.row_block;
    }
  }
};

}  // namespace clstream::core::dense
