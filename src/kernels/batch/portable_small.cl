// A batch of one small shape on any device.
// A team is one work-item. It keeps a few elements of C in registers while the C offset stays the same, and reads A and
// B through the cache. No item waits for another, so the teams of several runs fill a wave of any width.
// Defines: those of element.h;
//          TILE_M, TILE_N  elements of C per work-item, spread evenly over the block
//          DEPTH           steps along k that are unrolled
//          ITEMS           per work-group
// Launch:  one work-item for each run and team.

#define TEAMS_M CEIL_DIV(M, TILE_M)
#define TEAMS_N CEIL_DIV(N, TILE_N)

typedef Element Sums[TILE_M][TILE_N];

// Beyond the edge a team repeats the last line, and drops those sums.
INLINE int line_within(int line, int total, int tile) { return total % tile == 0 ? line : min(line, total - 1); }

INLINE void multiply_step(Sums sums, const Product* p, int row, int column, int l) {
  Element left[TILE_M], right[TILE_N];
  UNROLLED(i, TILE_M) left[i] = element_at(p->a, l * M + line_within(row + i * TEAMS_M, M, TILE_M));
  UNROLLED(j, TILE_N) {
    right[j] = element_at(p->b, l * p->b_depth_step + line_within(column + j * TEAMS_N, N, TILE_N) * p->b_column_step);
  }
  UNROLLED(i, TILE_M)
    UNROLLED(j, TILE_N) multiply_add(&sums[i][j], left[i], right[j]);
}

INLINE void multiply_product(Sums sums, const Product* p, int row, int column) {
  ROLLED(int l = 0; l + DEPTH <= K; l += DEPTH) {
    UNROLLED(s, DEPTH) multiply_step(sums, p, row, column, l + s);
  }
  UNROLLED(s, K % DEPTH) multiply_step(sums, p, row, column, K - K % DEPTH + s);
}

INLINE void add_and_clear(Sums sums, const Batch* batch, const Product* p, int row, int column) {
  UNROLLED(j, TILE_N)
    UNROLLED(i, TILE_M) {
      add_element(batch, p, row + i * TEAMS_M, column + j * TEAMS_N, sums[i][j]);
      UNROLLED(r, COMPONENTS) sums[i][j].of[r] = 0;
    }
}

// With ONE_SUM_PER_C, a run reaches to the end of its last C, and leaves out one that has begun earlier.
INLINE int start_of_run(const Batch* batch, int run) {
  const int start = run * batch->is.run;
  if (start >= batch->is.count) return batch->is.count;
  return ONE_SUM_PER_C && start > 0 ? end_of_same_c(batch, start - 1, batch->is.count) : start;
}

kernel MANY_REGISTERS __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply_batch(BATCH_PARAMETERS) {
  const Batch batch = BATCH_FROM_PARAMETERS;
  const uint item = get_global_id(0), run = item / (TEAMS_M * TEAMS_N);
  const int row = item % TEAMS_M, column = item / TEAMS_M % TEAMS_N;
  const int begin = start_of_run(&batch, run), end = start_of_run(&batch, run + 1);
  if (begin >= end) return;
  Sums sums = {{{{0}}}};
  // A single loop, so that the runs in a wave keep in step wherever their C changes.
  Product p = product_at(&batch, begin);
  for (int t = begin + 1; t <= end; ++t) {
    const Product next = product_at(&batch, min(t, end - 1));
    multiply_product(sums, &p, row, column);
    if (t == end || !same_c(&p, &next)) add_and_clear(sums, &batch, &p, row, column);
    p = next;
  }
}
