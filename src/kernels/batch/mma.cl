// A batch in real or complex double precision on NVIDIA's FP64 tensor cores.
// A team is one warp. It keeps a part of C in registers while the C offset stays the same.
// Defines: those of mma_tile.h; WARPS per work-group.
// Launch:  one warp for each run and team. A run is at most 32 records. A fixed shape has a team for each part.

INLINE uint ballot(bool vote) {
  uint votes;
  __asm__ volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff;}"
                   : "=r"(votes)
                   : "r"((uint)vote));
  return votes;
}

// Bit i is set if record begin + i is the last in a row with its C. Each lane looks at one record.
INLINE uint last_records_of_each_c(const Batch* batch, int begin, int end) {
  const int index = begin + min(LANE, end - begin - 1);
  const Product mine = product_at(batch, index), next = product_at(batch, min(index + 1, end - 1));
  return ballot(LANE < end - begin && (index == end - 1 || !same_c(&mine, &next)));
}

#if FIXED_SHAPE
#define PARTS_M CEIL_DIV(M* COMPONENTS, PART_M)
#define PARTS_N CEIL_DIV(N, PART_N)

INLINE void multiply_parts(const Batch* batch, int first, int stop, uint team, local double* strip) {
  const Product head = product_at(batch, first);
  multiply_part(batch, first, stop, part_at(&head, team % PARTS_M * PART_M, team / PARTS_M % PARTS_N * PART_N), strip);
}
#else
// Small blocks are limited by instructions, so there is a copy of the code for each number of tiles.
INLINE void multiply_part_of_any_size(const Batch* batch, int first, int stop, Part part, local double* strip) {
  const int pairs = CEIL_DIV(part.rows, 16), tiles_n = CEIL_DIV(part.columns, 8);
  UNROLLED(i, CEIL_DIV(TILE_M, 2))
    UNROLLED(j, TILE_N) {
      if (pairs != i + 1 || tiles_n != j + 1) continue;
      part.tiles_m = min(2 * i + 2, TILE_M), part.tiles_n = j + 1;
      // Else the compiler computes the addresses of all copies up front, and runs out of registers.
      __asm__ volatile("mov.u32 %0, %%laneid;" : "=r"(part.lane));
      __builtin_assume(part.lane < 32 && part.rows > 16 * i && part.columns > 8 * j);
      multiply_part(batch, first, stop, part, strip);
    }
}

INLINE void multiply_parts(const Batch* batch, int first, int stop, uint team, local double* strip) {
  const Product head = product_at(batch, first);
  // Steps through the parts column by column, without a division.
  for (int down = team, column = 0;; down += batch->is.teams) {
    const int parts_m = CEIL_DIV(real_rows(&head), PART_M);
    for (; down >= parts_m && column < head.n; down -= parts_m) column += PART_N;
    if (column >= head.n) return;
    multiply_part_of_any_size(batch, first, stop, part_at(&head, down * PART_M, column), strip);
  }
}
#endif

kernel __attribute__((reqd_work_group_size(32 * WARPS, 1, 1))) void multiply_batch(BATCH_PARAMETERS) {
  local double strips[WARPS][THROUGH_STRIPS ? 8 * PART_M : 1];
  const Batch batch = BATCH_FROM_PARAMETERS;
#if FIXED_SHAPE
  const uint teams = PARTS_M * PARTS_N;
#else
  const uint teams = arguments.teams;
#endif
  const uint warp = get_group_id(0) * WARPS + get_local_id(0) / 32;
  const int begin = warp / teams * arguments.run, end = min(begin + arguments.run, arguments.count);
  if (begin >= end) return;
  int first = begin;
  for (uint lasts = last_records_of_each_c(&batch, begin, end); lasts != 0; lasts &= lasts - 1) {
    const int stop = begin + popcount(lasts ^ (lasts - 1));
    const int sum_end = end_of_sum(&batch, first, stop);
    if (!ONE_SUM_PER_C || sum_end > first)
      multiply_parts(&batch, first, sum_end, warp % teams, strips[get_local_id(0) / 32]);
    first = stop;
  }
}
