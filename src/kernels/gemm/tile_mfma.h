// The tile for AMD's FP64 matrix cores. A team is a wave, and each load of it reads 1024 bytes in a row.
// Defines: those of mfma_instruction.h, with even numbers of tiles; PART_M, PART_N (16 times those).
// Data:    Of each 32 lines, lane 16 d + g holds the lines 2 g and 2 g + 1 at depth d, which belong to two tiles.
#define TILE_ATTRIBUTES MFMA_KERNEL
#define LANES WAVE
#define TILE_M TILES_M
#define TILE_N (4 * TILES_N)

typedef struct {
  double of[TILE_N][TILE_M];
} Sums;

typedef struct {
  double a[TILES_M], b[TILES_N];
} Step;

INLINE int place_in_step(int line, int depth, int part) { return line / 32 * 128 + depth * 32 + line % 32; }
INLINE int row_of_pair(int i, int lane) { return 32 * i + lane % 16 * 2; }
INLINE int column_of(int j, int lane) { return j / 8 * 32 + (j % 4 * 4 + lane / 16) * 2 + j / 4 % 2; }

INLINE void load_pair_of_lines(double* to, global const double* from, int pair, int lane) {
  const double2 lines = ((global const double2*)from)[WAVE * pair + lane];
  to[2 * pair] = lines.x, to[2 * pair + 1] = lines.y;
}

INLINE Step load_step(global const double* a, global const double* b, int lane) {
  Step step;
  UNROLLED(i, TILES_M / 2) load_pair_of_lines(step.a, a, i, lane);
  UNROLLED(j, TILES_N / 2) load_pair_of_lines(step.b, b, j, lane);
  return step;
}

INLINE void multiply_step(Sums* sums, Step step, local Exchange* exchange) {
  multiply_tiles(sums->of, step.a, step.b, TILES_M, TILES_N, exchange);
}
