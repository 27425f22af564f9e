// The small triangles at the bottom of a blocked Cholesky factorisation or solve. A group is a square of work-items,
// among whose registers the elements are dealt out in turn, so that all have work at every step. Each step's column or
// row passes through local memory, in two copies by turns, which saves a barrier.
// Defines: BLOCK, the triangles' largest order, which is a multiple of DENSE_SQUARE.

#define TILE (BLOCK / DENSE_SQUARE)
#define SQUARE_GROUP __attribute__((reqd_work_group_size(DENSE_SQUARE * DENSE_SQUARE, 1, 1)))

// The row or column that a work-item at that place in the square holds in that place of its tile.
INLINE int line_of(int in_tile, int in_square) { return in_tile * DENSE_SQUARE + in_square; }

// Replaces a lower triangle by its Cholesky factor. `flaw` gets the first pivot that is not positive and the order of
// its minor, which counts from `first_row`, unless it has one already.
// Launch: one group.
kernel SQUARE_GROUP MANY_REGISTERS void factor_block(global number* a, long offset, long ld, int order, int first_row,
                                                     global double* flaw) {
  local number columns[2][BLOCK];
  const int down = get_local_id(0) % DENSE_SQUARE, across = get_local_id(0) / DENSE_SQUARE;
  a += offset;
  number own[TILE][TILE];
  UNROLLED(j, TILE)
    UNROLLED(i, TILE) {
      const int row = line_of(i, down), column = line_of(j, across);
      own[j][i] = i >= j && row >= column && row < order ? a[column * ld + row] : from_real(0);
    }
  UNROLLED(part, TILE) ROLLED(int k = line_of(part, 0); k < min(line_of(part + 1, 0), order); ++k) {
      local number* column = columns[k % 2];
      const bool has_column = line_of(part, across) == k;
      if (has_column)
        UNROLLED(i, TILE) column[line_of(i, down)] = own[part][i];
      barrier(CLK_LOCAL_MEM_FENCE);
      const double pivot = real_part(column[k]), root = sqrt(pivot), scale = 1 / root;
      if (get_local_id(0) == 0 && !(pivot > 0) && flaw[1] == 0) flaw[0] = pivot, flaw[1] = first_row + k + 1;
      UNROLLED(i, TILE) {
        const int row = line_of(i, down);
        const number factor = column[row] * scale;
        if (has_column && row >= k && row < order) a[k * ld + row] = row == k ? from_real(root) : factor;
        // This spoils the finished columns and the other triangle, which nothing needs.
        UNROLLED(j, TILE)
          if (part <= j && j <= i) own[j][i] -= times(factor, conjugated(column[line_of(j, across)] * scale));
      }
    }
}

// Of a lower triangle that lies by columns.
INLINE int packed(int row, int column) { return column * (2 * BLOCK - 1 - column) / 2 + row; }

// With the reciprocals of its diagonal, and zeros past its order.
INLINE void stage_triangle(local number* triangle, global const number* t, struct Substitution s, int down,
                           int across) {
  UNROLLED(j, TILE)
    UNROLLED(i, TILE) {
      const int row = line_of(i, down), column = line_of(j, across);
      if (i < j || row < column) continue;
      const bool is_stored = row < s.order && !(row == column && s.is_unit);
      const number stored = is_stored ? t[row * s.row_step + column * s.column_step] : from_real(row == column ? 1 : 0);
      triangle[packed(row, column)] = s.is_conjugate ? conjugated(stored) : stored;
    }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int k = get_local_id(0);
  if (k < BLOCK) triangle[packed(k, k)] = reciprocal(triangle[packed(k, k)]);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Solves by substitution, which keeps its digits where the inverse of the triangle would lose them.
// Launch: a group for each DENSE_SQUARE right-hand sides.
kernel SQUARE_GROUP void substitute(global const number* t, long t_offset, global number* b, long b_offset,
                                    struct Substitution s) {
  local number triangle[BLOCK * (BLOCK + 1) / 2], known[2][DENSE_SQUARE];
  // Neighbouring work-items read neighbouring elements of B.
  const int near = get_local_id(0) % DENSE_SQUARE, far = get_local_id(0) / DENSE_SQUARE;
  const int down = s.side_step == 1 ? far : near, across = s.side_step == 1 ? near : far;
  const long side = get_group_id(0) * DENSE_SQUARE + across;
  const int rows = side < s.sides ? s.order : 0;
  b += b_offset + side * s.side_step;
  number own[TILE];
  UNROLLED(i, TILE) own[i] = line_of(i, down) < rows ? b[line_of(i, down) * s.unknown_step] : from_real(0);
  stage_triangle(triangle, t + t_offset, s, near, far);
  ROLLED(int k = 0; k < s.order; ++k) {
    UNROLLED(i, TILE)
      if (line_of(i, down) == k) known[k % 2][across] = own[i] = times(own[i], triangle[packed(k, k)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED(i, TILE)
      if (line_of(i, down) > k) own[i] -= times(triangle[packed(line_of(i, down), k)], known[k % 2][across]);
  }
  UNROLLED(i, TILE)
    if (line_of(i, down) < rows) b[line_of(i, down) * s.unknown_step] = own[i];
}
