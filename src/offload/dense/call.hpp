// A program's call of LAPACK or ScaLAPACK, as one of its ranks sees it.
#pragma once

#include "offload/dense/ranks.hpp"

namespace clstream::core::dense {

struct Call {
  const char* entry;  // the name of the function that was called; the text must last
  Finder find;
  std::function<void()> original;
  Problem problem{};  // its matrices are only shapes
  Ranks ranks{};
  std::array<Share, Problem::operand_count> shares{};  // every rank has all of the values

  // For each stretch of that column which this rank has and the call uses, calls visit(place, first row, rows).
  void for_each_stretch(int operand, int64_t column, const auto& visit) const {
    const Matrix& shape = problem.matrices[operand];
    const auto& [data, at] = shares[operand];
    const int64_t column_block = column / at.column_block;
    if (column_block % ranks.columns.ranks != ranks.columns.first_block(at.first_column_rank)) return;
    const Half half = problem.use_of(operand).half;
    const int64_t begin = half == Half::lower ? column : 0;
    const int64_t end = half == Half::upper ? column + 1 : shape.rows;
    const int64_t cycle = int64_t{at.row_block} * ranks.rows.ranks;
    int64_t own = (column_block / ranks.columns.ranks * at.column_block + column % at.column_block) * at.ld;
    for (int64_t row = int64_t{at.row_block} * ranks.rows.first_block(at.first_row_rank); row < end; row += cycle) {
      const int64_t first = std::max(row, begin);
      const int64_t count = std::min(row + at.row_block, end) - first;
      if (count > 0) visit(data + (own + first - row) * shape.element_bytes, first, count);
      own += at.row_block;
    }
  }
};

}  // namespace clstream::core::dense
