// A part of C in the registers of one warp, in tiles of 8 x 8, for NVIDIA's FP64 tensor cores.
// A complex block counts as a real one with twice the rows. A pair of tiles then has the real parts above the others.
// Defines: those of batch.h, clstream/atomics.h and matrix_instructions.h;
//          TILE_M, TILE_N  the most tiles in a part

#define PART_M (8 * TILE_M)
#define PART_N (8 * TILE_N)
#define LANE (int)(get_local_id(0) % 32)
// The g and d of matrix_instructions.h.
#define GROUP (int)(part.lane / 4)
#define MEMBER (int)(part.lane % 4)

#if FIXED_SHAPE
#define THROUGH_STRIPS (COMPONENTS == 2 ? M * N > 16 : M % 4 != 0 && M * N > 36)
#else
#define THROUGH_STRIPS 0
#endif

// How the 16 rows or columns of a pair of tiles are dealt out to the two.
typedef enum { BY_EIGHTS, BY_FOURS, BY_ONES } Dealing;

typedef struct {
  int row, column;
  int rows, columns;
  int tiles_m, tiles_n;  // constants after inlining, and enough to cover the rows and columns
  Dealing of_rows, of_columns;
  uint lane;
} Part;

typedef double Sums[TILE_M][TILE_N][2];

INLINE int real_rows(const Product* p) { return p->m * COMPONENTS; }

INLINE void sync_warp(void) { __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

// Which row or column of the part is number `index` of a tile.
INLINE int line_of(int tile, int index, Dealing dealing) {
  if (dealing == BY_EIGHTS) return 8 * tile + index;
  return tile / 2 * 16 + (dealing == BY_FOURS ? index / 4 * 8 + tile % 2 * 4 + index % 4 : 2 * index + tile % 2);
}

INLINE void multiply_fragments(Sums sums, const double left[TILE_M], const double right[TILE_N], Part part) {
  UNROLLED(j, TILE_N)
    UNROLLED(pair, CEIL_DIV(TILE_M, 2)) {
      const int i = 2 * pair;
      if (i >= part.tiles_m || j >= part.tiles_n) continue;
      if (FIXED_SHAPE && (8 * i >= part.rows || line_of(j, 0, part.of_columns) >= part.columns)) continue;
      if (i + 1 < part.tiles_m) {
        mma_m16(sums[i][j], sums[i][j] + 1, sums[i + 1][j], sums[i + 1][j] + 1, left[i], left[i + 1], right[j]);
      } else {
        mma_m8(sums[i][j], sums[i][j] + 1, left[i], right[j]);
      }
    }
}

INLINE void scale_sums(Sums sums, const Batch* batch) {
  UNROLLED(j, TILE_N)
    UNROLLED(e, 2)
      UNROLLED(i, TILE_M / COMPONENTS) {
        double element[COMPONENTS];
        UNROLLED(r, COMPONENTS) element[r] = sums[i * COMPONENTS + r][j][e];
        scale(batch, element);
        UNROLLED(r, COMPONENTS) sums[i * COMPONENTS + r][j][e] = element[r];
      }
}

INLINE void add_from_registers(Sums sums, global double* c, int ld, Part part) {
  UNROLLED(j, TILE_N)
    UNROLLED(e, 2)
      UNROLLED(i, TILE_M) {
        const int row = line_of(i, GROUP, part.of_rows), column = line_of(j, 2 * MEMBER + e, part.of_columns);
        if (i >= part.tiles_m || j >= part.tiles_n || row >= part.rows || column >= part.columns) continue;
        clstream_atomic_add_double(c + column * ld + row, sums[i][j][e]);
      }
}

// The cache does one atomic per 32-byte sector, however little of it is used. So each strip of 8 columns passes through
// local memory, from where consecutive lanes take consecutive elements, starting at a sector's edge.
INLINE void add_through_strip(Sums sums, global double* c, int ld, Part part, local double* strip) {
  const uint reciprocal = 65536 / part.rows + 1;  // divides exactly, for numbers this small
  UNROLLED(j, TILE_N) {
    if (8 * j >= part.columns) continue;
    sync_warp();
    UNROLLED(i, TILE_M)
      UNROLLED(e, 2) {
        const int row = line_of(i, GROUP, part.of_rows);
        if (row < part.rows) strip[(2 * MEMBER + e) * part.rows + row] = sums[i][j][e];
      }
    sync_warp();
    global double* to = c + 8 * j * ld;
    const uint elements = min(8, part.columns - 8 * j) * part.rows;
    const int lead = (size_t)to / sizeof(double) % 4;
    UNROLLED(round, 2 * TILE_M + 1) {
      const uint at = 32 * round + part.lane - lead;
      if (at >= elements) continue;
      clstream_atomic_add_double(to + (at + (at * reciprocal >> 16) * (ld - part.rows)), strip[at]);
    }
  }
}

// `strip` has room for 8 PART_M numbers if THROUGH_STRIPS, for which the columns must be dealt by eights.
INLINE void add_to_c(Sums sums, const Batch* batch, const Product* p, Part part, local double* strip) {
  global double* c = p->c + (part.column * real_rows(p) + part.row);
  scale_sums(sums, batch);
  if (THROUGH_STRIPS) {
    add_through_strip(sums, c, real_rows(p), part, strip);
  } else {
    add_from_registers(sums, c, real_rows(p), part);
  }
}
