// Kernels that only launch, only read or only multiply, to measure what a device can do at most.
// Defines: REAL; WIDTH, the reals per vector (1 on a GPU); TENSOR_CORES, 0 or 1, and then those of
// matrix_instructions.h, or those of mfma_instruction.h for 4 x 3 tiles.

#if WIDTH == 1
typedef real vector;
#else
typedef JOIN(REAL, WIDTH) vector;
#endif
#define CHAINS 12

// With the arguments of a batch kernel, since drivers charge for each buffer.
kernel void do_nothing(global int* records, global int* a, global int* b, global int* c) {}

// Reads all `count` vectors `passes` times. Each work-group has a stretch of its own, and a new one in every pass.
kernel void read_memory(global const uint4* data, long count, int passes, global uint4* unused) {
  const long groups = get_num_groups(0), stretch = CEIL_DIV(count, groups);
  uint4 sum = 0;
  for (int pass = 0; pass < passes; ++pass) {
    const long begin = (get_group_id(0) + pass) % groups * stretch, end = min(begin + stretch, count);
#pragma unroll 8
    for (long i = begin + get_local_id(0); i < end; i += get_local_size(0)) sum += data[i];
  }
  if (all(sum == 0x5eed)) *unused = sum;
}

// Each work-item does rounds * CHAINS multiply-adds of a vector or, on tensor cores, of its 16 in a tile.
__attribute__((min_vector_width(8 * sizeof(vector)))) kernel void multiply_only(global vector* values, int rounds) {
  const vector x = values[0], y = values[1];
  vector sums[CHAINS][4];
  UNROLLED(i, CHAINS)
    UNROLLED(e, 4) sums[i][e] = x + (real)(4 * i + e);
#ifdef TILES_M
  local Exchange exchanges[256 / WAVE];
  const double a[] = {x, x, x, x}, b[] = {y, y, y};
#endif
  ROLLED(int round = 0; round < rounds; ++round) {
#ifdef TILES_M
    multiply_tiles(sums, a, b, TILES_M, TILES_N, exchanges + get_local_id(0) / WAVE);
#elif TENSOR_CORES
    UNROLLED(i, CHAINS) mma_m16(sums[i], sums[i] + 1, sums[i] + 2, sums[i] + 3, x, x, y);
#else
    UNROLLED(i, CHAINS) sums[i][0] = sums[i][0] * x + y;
#endif
  }
  vector total = 0;
  UNROLLED(i, CHAINS) total += TENSOR_CORES ? sums[i][0] + sums[i][1] + sums[i][2] + sums[i][3] : sums[i][0];
  values[2 + get_global_id(0)] = total;
}
