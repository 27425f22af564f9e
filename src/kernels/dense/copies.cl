// Passes over a column-major matrix, or the triangles of it that the picks name. The others are not read.

INLINE int pick_at(struct Picks picks, long row, long column) {
  return row > column ? picks.below : (row == column ? picks.diagonal : picks.above);
}

INLINE number picked(int pick, global const number* from, long ld, long row, long column) {
  if (pick == PICK_SAME) return from[column * ld + row];
  if (pick == PICK_REAL_PART) return from_real(real_part(from[column * ld + row]));
  if (pick == PICK_MIRRORED) return conjugated(from[row * ld + column]);
  return from_real(pick == PICK_ONE ? 1 : 0);
}

// The two may be one matrix, unless an element is both mirrored and written.
// Launch: a work-item for each row in dimension 0, and for each column in dimension 1.
kernel void copy_picked(global number* to, long to_offset, long to_ld, global const number* from, long from_offset,
                        long from_ld, int rows, int columns, struct Picks picks, double2 factor) {
  const long row = get_global_id(0), column = get_global_id(1);
  const int pick = pick_at(picks, row, column);
  if (row >= rows || column >= columns || pick == PICK_NOTHING) return;
  const number value = picked(pick, from + from_offset, from_ld, row, column);
  to[to_offset + column * to_ld + row] = times(value, from_parts(factor.x, factor.y));
}

// Unlike fmax, it keeps a NaN.
INLINE double worse_of(double one, double other) { return one > other || isnan(one) ? one : other; }

// The largest magnitude of a real in each column. Mirrored elements count in their own columns.
// Launch: LANES work-items for each column.
kernel WHOLE_GROUP void find_largest(global double* largest, global const number* from, long offset, long ld, int rows,
                                     int columns, struct Picks picks) {
  local double of_lanes[DENSE_GROUP];
  const long column = get_global_id(0) / LANES;
  const int item = get_local_id(0), lane = item % LANES;
  double most = 0;
  for (long row = lane; row < rows && column < columns; row += LANES) {
    const int pick = pick_at(picks, row, column);
    const number value = picked(pick == PICK_MIRRORED ? PICK_ZERO : pick, from + offset, ld, row, column);
    most = worse_of(most, worse_of(fabs(real_part(value)), fabs(imaginary_part(value))));
  }
  of_lanes[item] = most;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane > 0 || column >= columns) return;
  for (int other = 1; other < LANES; ++other) most = worse_of(most, of_lanes[item + other]);
  largest[column] = most;
}
