// The small triangles at the bottom of a blocked Cholesky factorisation or solve. Each lies in local memory, by rows.
// Defines: BLOCK, their largest order, which is at most DENSE_GROUP and a multiple of CHUNK.

#define CHUNK (8 / COMPONENTS)  // unknowns that a work-item keeps in registers

INLINE int packed(int row, int column) { return row * (row + 1) / 2 + column; }

// Replaces a lower triangle by its Cholesky factor. `flaw` gets the first pivot that is not positive and the order of
// its minor, which counts from `first_row`, unless it has one already.
// Launch: one group. Each work-item owns a row, and works out every pivot for itself, which saves a barrier.
kernel WHOLE_GROUP void factor_block(global number* a, long offset, long ld, int order, int first_row,
                                     global double* flaw) {
  local number triangle[BLOCK * (BLOCK + 1) / 2];
  const int row = get_local_id(0);
  const bool has_row = row < order;
  for (int k = 0; has_row && k <= row; ++k) triangle[packed(row, k)] = a[offset + k * ld + row];
  for (int k = 0; k < order; ++k) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (has_row && row >= k) {
      double pivot = real_part(triangle[packed(k, k)]);
      number rest = triangle[packed(row, k)];
      for (int l = 0; l < k; ++l) {
        pivot -= squared(triangle[packed(k, l)]);
        rest -= times(triangle[packed(row, l)], conjugated(triangle[packed(k, l)]));
      }
      const double root = sqrt(pivot);
      a[offset + k * ld + row] = row == k ? from_real(root) : (triangle[packed(row, k)] = rest / root);
      if (row == order - 1 && !(pivot > 0) && flaw[1] == 0) flaw[0] = pivot, flaw[1] = first_row + k + 1;
    }
  }
}

// With the reciprocals of its diagonal, and zeros past its order.
INLINE void stage_triangle(local number* triangle, global const number* t, struct Substitution s) {
  const int row = get_local_id(0);
  for (int k = 0; row < BLOCK && k <= row; ++k) {
    const bool is_stored = row < s.order && !(k == row && s.is_unit);
    const number stored = is_stored ? t[row * s.row_step + k * s.column_step] : from_real(k == row ? 1 : 0);
    triangle[packed(row, k)] = s.is_conjugate ? conjugated(stored) : stored;
  }
  if (row < BLOCK) triangle[packed(row, row)] = reciprocal(triangle[packed(row, row)]);
}

// Solves by substitution, which keeps its digits where the inverse of the triangle would lose them.
// Launch: a work-item for each right-hand side.
kernel WHOLE_GROUP MANY_REGISTERS void substitute(global const number* t, long t_offset, global number* b,
                                                  long b_offset, struct Substitution s) {
  local number triangle[BLOCK * (BLOCK + 1) / 2];
  stage_triangle(triangle, t + t_offset, s);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_global_id(0) >= s.sides) return;
  b += b_offset + (long)get_global_id(0) * s.side_step;
  ROLLED(int first = 0; first < s.order; first += CHUNK) {
    number x[CHUNK];
    UNROLLED(i, CHUNK) x[i] = first + i < s.order ? b[(first + i) * s.unknown_step] : from_real(0);
#pragma unroll 4
    for (int k = 0; k < first; ++k) {
      const number known = b[k * s.unknown_step];
      UNROLLED(i, CHUNK) x[i] -= times(triangle[packed(first + i, k)], known);
    }
    UNROLLED(i, CHUNK) {
      UNROLLED(k, CHUNK)
        if (k < i) x[i] -= times(triangle[packed(first + i, first + k)], x[k]);
      x[i] = times(x[i], triangle[packed(first + i, first + i)]);
      if (first + i < s.order) b[(first + i) * s.unknown_step] = x[i];
    }
  }
}
