// AMD's FP64 matrix instruction, which adds A B to a tile of 16 x 16 of C. A wave runs it together, over a depth of 4.
// Any other device gets a slow stand-in, so that the kernels around it can be checked there.
// Defines: TILES_M, TILES_N  the tiles that a wave holds
// Data:    Lane 16 d + g holds row g of A and column g of B at depth d, and row g of C in the columns 4 r + d.
//          sums[4 j + r][i] belongs to the tile in row i and column j.

#if defined(__gfx90a__) || defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
#define STAND_IN 0
// If a wave might have a SIMD to itself, the compiler copies the sums between two kinds of register in every round.
#define MFMA_KERNEL __attribute__((amdgpu_waves_per_eu(2)))
#else
#define STAND_IN 1
#define MFMA_KERNEL
#endif

#define WAVE 64

// Each wave of a work-group needs its own.
typedef struct {
  double a[TILES_M][STAND_IN ? WAVE : 1], b[TILES_N][STAND_IN ? WAVE : 1];
} Exchange;

#if STAND_IN
// The instruction as AMD documents it: lane l holds X(l % 16, l / 16) and Y(l / 16, l % 16), and in component r the
// element (4 r + l / 16, l % 16) of X Y.
INLINE double4 imitated_product(local const double* x, local const double* y, double4 sum) {
  const int lane = get_local_id(0) % WAVE;
  ROLLED(int depth = 0; depth < 4; ++depth) {
    local const double* column = x + 16 * depth + lane / 16;
    sum += (double4)(column[0], column[4], column[8], column[12]) * y[16 * depth + lane % 16];
  }
  return sum;
}
#endif

// Multiplies the first tiles_m by tiles_n tiles. All work-items of the group must come here together.
// B is the instruction's left factor, which transposes the product, so that neighbouring lanes hold neighbours in C.
// It takes pointers, since NVIDIA's compiler refuses a struct's member for an array parameter.
INLINE void multiply_tiles(double (*sums)[TILES_M], const double* a, const double* b, int tiles_m, int tiles_n,
                           local Exchange* exchange) {
#if STAND_IN
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED(i, TILES_M) exchange->a[i][get_local_id(0) % WAVE] = a[i];
  UNROLLED(j, TILES_N) exchange->b[j][get_local_id(0) % WAVE] = b[j];
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  UNROLLED(j, TILES_N)
    UNROLLED(i, TILES_M) {
      if (i >= tiles_m || j >= tiles_n) continue;
      double4 sum = {sums[4 * j][i], sums[4 * j + 1][i], sums[4 * j + 2][i], sums[4 * j + 3][i]};
#if STAND_IN
      sum = imitated_product(exchange->b[j], exchange->a[i], sum);
#else
      sum = __builtin_amdgcn_mfma_f64_16x16x4f64(b[j], a[i], sum, 0, 0, 0);
#endif
      sums[4 * j][i] = sum.s0, sums[4 * j + 1][i] = sum.s1, sums[4 * j + 2][i] = sum.s2, sums[4 * j + 3][i] = sum.s3;
    }
}
