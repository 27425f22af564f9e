// The inner tile of the mma family: a part of C in the registers of one warp, in tiles of 8 x 8.
// Fragments of A and B come straight from global memory.
// Defines: those of batch.h, clstream/atomics.h and matrix_instructions.h;
//          TILE_M, TILE_N  the most tiles in a part
//          DEPTH           steps of 4 along k that are loaded before they are multiplied

#define PART_M (8 * TILE_M)
#define PART_N (8 * TILE_N)
#define LANE (int)(get_local_id(0) % 32)
// The g and d of matrix_instructions.h.
#define GROUP (int)(part.lane / 4)
#define MEMBER (int)(part.lane % 4)

// The members of a group read columns that are M or N apart, and the speed of the first-level cache depends on their
// hitting different banks. Multiples of 8 never do, so there half of the members load a pair of tiles in the other
// order and swap them afterwards. Odd sizes do if the members are 4 apart along k, where a slice is that deep.
#if FIXED_SHAPE
#define SWAPPED_ROWS (M % 8 == 0 && TILE_M % 2 == 0)
#define SWAPPED_COLUMNS (N % 8 == 0 && TILE_N % 2 == 0 && M % 4 == 0 && B_TRANSPOSED)
#define SPREAD_MEMBERS (M % 2 == 1 && N % 2 == 1 && DEPTH == 4 && K > 16)
// In the order of C, neighbouring products share their A and seldom their B, so B should leave the cache first.
// That holds while a row of A blocks fits there.
#define STREAMED_B (M <= PART_M && N <= PART_N && M * N < 32 * 32 && !SPREAD_MEMBERS)
#define THROUGH_STRIPS (M % 4 != 0 && M * N > 36)
#else
#define SWAPPED_ROWS 0
#define SWAPPED_COLUMNS 0
#define SPREAD_MEMBERS 0
#define STREAMED_B 0
#define THROUGH_STRIPS 0
#endif

typedef struct {
  int row, column;
  int rows, columns;
  int tiles_m, tiles_n;  // constants after inlining, and enough to cover the rows and columns
  uint lane;
} Part;

typedef double Sums[TILE_M][TILE_N][2];

INLINE void sync_warp(void) { __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

// Which row or column of the part is number `index` of a tile. Tiles that are swapped interleave theirs in fours.
INLINE int line_of(int tile, int index, bool swapped) {
  return swapped ? tile / 2 * 16 + index / 4 * 8 + tile % 2 * 4 + index % 4 : 8 * tile + index;
}

INLINE double load(global const double* from, bool streamed) {
  if (!streamed) return *from;
  double value;
  __asm__("ld.global.nc.L1::evict_first.f64 %0, [%1];" : "=d"(value) : "l"(from));
  return value;
}

// Outside the block a fragment is 0, so that no stray NaN gets in.
INLINE void load_fragments(Part part, double* fragments, global const double* from, int line_step, int tiles, int lines,
                           bool swapped, bool inside, bool streamed) {
  UNROLLED(slot, LARGER(TILE_M, TILE_N)) {
    if (slot >= tiles) continue;
    const int line = line_of(swapped ? slot ^ (MEMBER / 2) : slot, GROUP, swapped);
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

INLINE void multiply_fragments(Sums sums, double left[TILE_M], double right[TILE_N], Part part) {
  if (SWAPPED_ROWS) swap_back(part, left, TILE_M);
  if (SWAPPED_COLUMNS) swap_back(part, right, TILE_N);
  UNROLLED(j, TILE_N)
    UNROLLED(pair, CEIL_DIV(TILE_M, 2)) {
      const int i = 2 * pair;
      if (i >= part.tiles_m || j >= part.tiles_n) continue;
      if (FIXED_SHAPE && (8 * i >= part.rows || line_of(j, 0, SWAPPED_COLUMNS) >= part.columns)) continue;
      if (i + 1 < part.tiles_m) {
        mma_m16(sums[i][j], sums[i][j] + 1, sums[i + 1][j], sums[i + 1][j] + 1, left[i], left[i + 1], right[j]);
      } else {
        mma_m8(sums[i][j], sums[i][j] + 1, left[i], right[j]);
      }
    }
}

// Adds the depths from `start` to `start + depth`, which is at most 4 DEPTH.
INLINE void multiply_slice(Sums sums, const Product* p, Part part, int start, int depth) {
  const int first = SPREAD_MEMBERS ? MEMBER * CEIL_DIV(depth, 4) : MEMBER, step = SPREAD_MEMBERS ? 1 : 4;
  global const double* a = p->a + ((start + first) * p->m + part.row);
  global const double* b = p->b + ((start + first) * p->b_depth_step + part.column * p->b_column_step);
  double left[DEPTH][TILE_M], right[DEPTH][TILE_N];
  UNROLLED(s, DEPTH) {
    const bool inside = depth == 4 * DEPTH || (4 * s < depth && first + s * step < depth);
    load_fragments(part, left[s], a + s * step * p->m, 1, part.tiles_m, part.rows, SWAPPED_ROWS, inside, false);
    load_fragments(part, right[s], b + s * step * p->b_depth_step, p->b_column_step, part.tiles_n, part.columns,
                   SWAPPED_COLUMNS, inside, STREAMED_B);
  }
  UNROLLED(s, DEPTH) {
    if (4 * s < depth) multiply_fragments(sums, left[s], right[s], part);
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

INLINE void add_from_registers(Sums sums, const Product* p, Part part, double alpha) {
  global double* c = p->c + (part.column * p->m + part.row);
  UNROLLED(j, TILE_N)
    UNROLLED(e, 2)
      UNROLLED(i, TILE_M) {
        const int row = line_of(i, GROUP, SWAPPED_ROWS), column = line_of(j, 2 * MEMBER + e, SWAPPED_COLUMNS);
        if (i >= part.tiles_m || j >= part.tiles_n || row >= part.rows || column >= part.columns) continue;
        clstream_atomic_add_double(c + column * p->m + row, alpha * sums[i][j][e]);
      }
}

// The cache does one atomic per 32-byte sector, however little of it is used. So each strip of 8 columns passes through
// local memory, from where consecutive lanes take consecutive elements, starting at a sector's edge.
INLINE void add_through_strip(Sums sums, const Product* p, Part part, double alpha, local double* strip) {
  const uint reciprocal = 65536 / part.rows + 1;  // divides exactly, for numbers this small
  UNROLLED(j, TILE_N) {
    if (8 * j >= part.columns) continue;
    sync_warp();
    UNROLLED(i, TILE_M)
      UNROLLED(e, 2) {
        if (8 * i + GROUP < part.rows) strip[(2 * MEMBER + e) * part.rows + 8 * i + GROUP] = alpha * sums[i][j][e];
      }
    sync_warp();
    global double* c = p->c + ((part.column + 8 * j) * p->m + part.row);
    const uint elements = min(8, part.columns - 8 * j) * part.rows;
    const int lead = (size_t)c / sizeof(double) % 4;
    UNROLLED(round, 2 * TILE_M + 1) {
      const uint at = 32 * round + part.lane - lead;
      if (at >= elements) continue;
      clstream_atomic_add_double(c + (at + (at * reciprocal >> 16) * (p->m - part.rows)), strip[at]);
    }
  }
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
  if (THROUGH_STRIPS) {
    add_through_strip(sums, &head, part, batch->is.alpha[0], strip);
  } else {
    add_from_registers(sums, &head, part, batch->is.alpha[0]);
  }
}
