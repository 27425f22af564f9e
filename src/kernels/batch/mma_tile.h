// The inner loop of the mma family, whose fragments of A and B come straight from global memory.
// Defines: those of mma_sums.h; DEPTH, the steps of 4 along k that are loaded before they are multiplied.

// The members of a group read columns that are M or N apart, and the speed of the first-level cache depends on their
// hitting different banks. Multiples of 8 never do, so there half of the members load a pair of tiles in the other
// order and swap them afterwards. Odd sizes do if the members are 4 apart along k, where a slice is that deep.
#if FIXED_SHAPE && COMPONENTS == 1
#define SWAPPED_ROWS (M % 8 == 0 && TILE_M % 2 == 0)
#define SWAPPED_COLUMNS (N % 8 == 0 && TILE_N % 2 == 0 && M % 4 == 0 && B_TRANSPOSED)
#define SPREAD_MEMBERS (M % 2 == 1 && N % 2 == 1 && DEPTH == 4 && K > 16)
// In the order of C, neighbouring products share their A and seldom their B, so B should leave the cache first.
// That holds while a row of A blocks fits there.
#define STREAMED_B (M <= PART_M && N <= PART_N && M * N < 32 * 32 && !SPREAD_MEMBERS)
#else
#define SWAPPED_ROWS 0
#define SWAPPED_COLUMNS 0
#define SPREAD_MEMBERS 0
#define STREAMED_B 0
#endif

INLINE Part part_at(const Product* p, int row, int column) {
  const Part part = {row,
                     column,
                     extent_of_part(real_rows(p), row, PART_M),
                     extent_of_part(p->n, column, PART_N),
                     TILE_M,
                     TILE_N,
                     COMPONENTS == 2 ? BY_ONES : (SWAPPED_ROWS ? BY_FOURS : BY_EIGHTS),
                     SWAPPED_COLUMNS ? BY_FOURS : BY_EIGHTS,
                     LANE};
  return part;
}

INLINE double load(global const double* from, bool streamed) {
  if (!streamed) return *from;
  double value;
  __asm__("ld.global.nc.L1::evict_first.f64 %0, [%1];" : "=d"(value) : "l"(from));
  return value;
}

// Outside the block a fragment is 0, so that no stray NaN gets in.
INLINE void load_fragments(Part part, double* fragments, global const double* from, int line_step, int tiles, int lines,
                           Dealing dealing, bool inside, bool streamed) {
  UNROLLED(slot, LARGER(TILE_M, TILE_N)) {
    if (slot >= tiles) continue;
    const int line = line_of(dealing == BY_FOURS ? slot ^ (MEMBER / 2) : slot, GROUP, dealing);
    fragments[slot] = inside && line < lines ? load(from + line * line_step, streamed) : 0;
  }
}

INLINE void swap_back(Part part, double* fragments, int tiles) {
  UNROLLED(pair, LARGER(TILE_M, TILE_N) / 2) {
    if (2 * pair >= tiles) continue;
    const double first = fragments[2 * pair], second = fragments[2 * pair + 1];
    fragments[2 * pair] = MEMBER / 2 ? second : first;
    fragments[2 * pair + 1] = MEMBER / 2 ? first : second;
  }
}

INLINE void multiply_by_i(double fragments[TILE_M], Part part) {
  UNROLLED(pair, TILE_M / 2) {
    if (2 * pair >= part.tiles_m) continue;
    const double real_part = fragments[2 * pair];
    fragments[2 * pair] = -fragments[2 * pair + 1];
    fragments[2 * pair + 1] = real_part;
  }
}

INLINE void multiply_step(Sums sums, double left[TILE_M], double right[COMPONENTS][TILE_N], Part part) {
  if (SWAPPED_ROWS) swap_back(part, left, TILE_M);
  if (SWAPPED_COLUMNS) swap_back(part, right[0], TILE_N);
  UNROLLED(r, COMPONENTS) {
    if (r == 1) multiply_by_i(left, part);
    multiply_fragments(sums, left, right[r], part);
  }
}

// Adds the depths from `start` to `start + depth`, which is at most 4 DEPTH.
INLINE void multiply_slice(Sums sums, const Product* p, Part part, int start, int depth) {
  const int first = SPREAD_MEMBERS ? MEMBER * CEIL_DIV(depth, 4) : MEMBER, step = SPREAD_MEMBERS ? 1 : 4;
  const int b_depth_step = p->b_depth_step * COMPONENTS, b_column_step = p->b_column_step * COMPONENTS;
  global const double* a = p->a + ((start + first) * real_rows(p) + part.row);
  global const double* b = p->b + ((start + first) * b_depth_step + part.column * b_column_step);
  double left[DEPTH][TILE_M], right[DEPTH][COMPONENTS][TILE_N];
  UNROLLED(s, DEPTH) {
    const bool inside = depth == 4 * DEPTH || (4 * s < depth && first + s * step < depth);
    load_fragments(part, left[s], a + s * step * real_rows(p), 1, part.tiles_m, part.rows, part.of_rows, inside, false);
    UNROLLED(r, COMPONENTS) {
      load_fragments(part, right[s][r], b + s * step * b_depth_step + r, b_column_step, part.tiles_n, part.columns,
                     part.of_columns, inside, STREAMED_B);
    }
  }
  UNROLLED(s, DEPTH) {
    if (4 * s < depth) multiply_step(sums, left[s], right[s], part);
  }
}

INLINE void multiply_product(Sums sums, const Product* p, Part part) {
  int start = 0;
#if FIXED_SHAPE
#pragma unroll 2
  for (; start + 4 * DEPTH <= K; start += 4 * DEPTH) multiply_slice(sums, p, part, start, 4 * DEPTH);
#else
  ROLLED(; start + 4 * DEPTH <= p->k; start += 4 * DEPTH) multiply_slice(sums, p, part, start, 4 * DEPTH);
#endif
  if (start < p->k) multiply_slice(sums, p, part, start, (uint)p->k % (4 * DEPTH));
}

// One part of the C that the records from `first` to `stop` share.
INLINE void multiply_part(const Batch* batch, int first, int stop, Part part, local double* strip) {
  const Product head = product_at(batch, first);
  Sums sums = {{{0}}};
  int t = first;
  do {
    Product p = product_at(batch, t);
    p.m = head.m;  // it is, and saying so takes the addressing out of the loop
    multiply_product(sums, &p, part);
  } while (++t < stop);
  add_to_c(sums, batch, &head, part, strip);
}
