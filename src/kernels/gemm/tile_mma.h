// The tile for NVIDIA's FP64 tensor cores. A team is a warp, and each load of it reads 512 bytes in a row.
// Defines: PART_M, PART_N (multiples of 16); those of matrix_instructions.h.
// Data:    Of each 16 lines, lane 4 g + d holds the lines 2 g and 2 g + 1 at depth d.
#define LANES 32
#define TILE_M (PART_M / 8)
#define TILE_N (PART_N / 4)

typedef struct {
  double of[TILE_N][TILE_M];
} Sums;

typedef struct {
  double2 a[PART_M / 16], b[PART_N / 16];
} Step;

#define TILE_ATTRIBUTES
#define STAND_IN 0
typedef char Exchange;

INLINE int place_in_step(int line, int depth, int part) { return line / 2 * 8 + depth * 2 + line % 2; }
INLINE int row_of_pair(int i, int lane) { return 16 * i + lane / 4 * 2; }
INLINE int column_of(int j, int lane) { return j / 4 * 16 + lane % 4 * 4 + j % 4; }

INLINE Step load_step(global const double* a, global const double* b, int lane) {
  Step step;
  UNROLLED(i, PART_M / 16) step.a[i] = ((global const double2*)a)[32 * i + lane];
  UNROLLED(j, PART_N / 16) step.b[j] = ((global const double2*)b)[32 * j + lane];
  return step;
}

// The rows 2 i and 2 i + 1 of the columns j and j + 2.
INLINE void multiply_fragments(Sums* sums, int i, int j, double2 a, double b) {
  double *left = &sums->of[j][2 * i], *right = &sums->of[j + 2][2 * i];
  mma_m16(left, right, left + 1, right + 1, a.x, a.y, b);
}

INLINE void multiply_step(Sums* sums, Step step, local Exchange* unused) {
  UNROLLED(j, PART_N / 16)
    UNROLLED(i, PART_M / 16) {
      multiply_fragments(sums, i, 4 * j, step.a[i], step.b[j].x);
      multiply_fragments(sums, i, 4 * j + 1, step.a[i], step.b[j].y);
    }
}
