// Block-sparse matrices over a periodic box of water.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

struct Block {
  int column;
  int offset;  // of its first element, in column-major order
};

// The rows of a square matrix from `first_row` on, and where their blocks lie in one array.
struct Pattern {
  int first_row = 0;
  std::vector<std::vector<Block>> rows;
  size_t elements = 0;

  // Adds a block to the last row.
  void append(int column, int block_elements);
};

struct Matrix {
  std::vector<int> sizes;  // of each block row and column
  Pattern pattern;         // symmetric
  std::vector<double> values;
};

// Couples the molecules, or the atoms, that are within `cutoff` angstroms in a cube of `edge` molecules a side.
Matrix water_matrix(int edge, double cutoff, bool by_atom);

// The blocks of the matrix's square in the rows from `begin` to `end`.
Pattern pattern_of_square(const Matrix& matrix, int begin, int end);

// y += M x for the rows that a pattern holds.
void add_product(const std::vector<int>& sizes, const Pattern& pattern, std::span<const double> values,
                 const std::vector<double>& x, std::vector<double>& y);
