// The tile for any device: a work-item holds TILE_M rows of TILE_N columns, and reads each operand as a vector.
// Defines: PART_M, PART_N; TILE_M, TILE_N (vector widths, which divide those).
// Data:    The lines of one depth are contiguous.
#define LANES_M (PART_M / TILE_M)
#define LANES (LANES_M * PART_N / TILE_N)

typedef JOIN(REAL, TILE_M) Column;
typedef JOIN(REAL, TILE_N) Row;

typedef union {
  Column columns[TILE_N];
  real of[TILE_N][TILE_M];
} Sums;

// Only where to find it: four depths at once would not fit in the registers.
typedef struct {
  global const Column* a;
  global const Row* b;
} Step;

#define TILE_ATTRIBUTES MANY_REGISTERS
#define STAND_IN 0
typedef char Exchange;

INLINE int place_in_step(int line, int depth, int part) { return depth * part + line; }
INLINE int row_of_pair(int i, int lane) { return lane % LANES_M * TILE_M + 2 * i; }
INLINE int column_of(int j, int lane) { return lane / LANES_M * TILE_N + j; }

INLINE Step load_step(global const real* a, global const real* b, int lane) {
  const Step step = {(global const Column*)a + lane % LANES_M, (global const Row*)b + lane / LANES_M};
  return step;
}

INLINE void multiply_step(Sums* sums, Step step, local Exchange* unused) {
  UNROLLED(depth, 4) {
    const Column a = step.a[depth * LANES_M];
    const union {
      Row all;
      real of[TILE_N];
    } b = {step.b[depth * (PART_N / TILE_N)]};
    UNROLLED(j, TILE_N) sums->columns[j] += a * b.of[j];
  }
}
