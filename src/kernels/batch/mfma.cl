// A batch in real double precision on AMD's FP64 matrix cores.
// A team is one wave, which is a work-group. It keeps a part of C in registers while the C offset stays the same.
// Fragments of A and B come straight from global memory, and the next slice arrives while one is multiplied.
// Defines: those of group_run.h, clstream/atomics.h and mfma_instruction.h;
//          DEPTH  steps of 4 along k in a slice

#define PART_M (16 * TILES_M)
#define PART_N (16 * TILES_N)
// The g and d of mfma_instruction.h.
#define LINE ((int)get_local_id(0) % 16)
#define MEMBER ((int)get_local_id(0) / 16)

struct Shared {
  Exchange exchange;
};

typedef struct {
  int row, column;
  int rows, columns;
} Part;

typedef struct {
  double a[DEPTH][TILES_M], b[DEPTH][TILES_N];
  int steps;  // that reach into the blocks
} Slice;

typedef double Sums[4 * TILES_N][TILES_M];

// Outside the block a fragment is 0, so that no stray NaN gets in.
INLINE Slice load_slice(const Product* p, Part part, int start) {
  global const double* a = p->a + (start * p->m + part.row);
  global const double* b = p->b + (start * p->b_depth_step + part.column * p->b_column_step);
  const int depth = extent_of_part(p->k, start, 4 * DEPTH);
  Slice slice;
  slice.steps = CEIL_DIV(depth, 4);
  UNROLLED(s, DEPTH) {
    const int l = 4 * s + MEMBER;
    UNROLLED(i, TILES_M) {
      const int row = 16 * i + LINE;
      slice.a[s][i] = l < depth && row < part.rows ? a[l * p->m + row] : 0;
    }
    UNROLLED(j, TILES_N) {
      const int column = 16 * j + LINE;
      slice.b[s][j] = l < depth && column < part.columns ? b[l * p->b_depth_step + column * p->b_column_step] : 0;
    }
  }
  return slice;
}

INLINE void multiply_slice(Sums sums, const Slice* slice, Part part, local Shared* shared) {
  UNROLLED(s, DEPTH) {
    const int tiles_m = s < slice->steps ? CEIL_DIV(part.rows, 16) : 0;
    multiply_tiles(sums, slice->a[s], slice->b[s], tiles_m, CEIL_DIV(part.columns, 16), &shared->exchange);
  }
}

INLINE void add_to_c(Sums sums, const Product* p, Part part, double alpha) {
  global double* c = p->c + (part.column * p->m + part.row);
  UNROLLED(j, 4 * TILES_N)
    UNROLLED(i, TILES_M) {
      const int row = 16 * i + LINE, column = 4 * j + MEMBER;
      if (row >= part.rows || column >= part.columns) continue;
      clstream_atomic_add_double(c + (column * p->m + row), alpha * sums[j][i]);
    }
}

INLINE void multiply_part(const Batch* batch, int first, int stop, int row, int column, local Shared* shared) {
  Sums sums = {{0}};
  Product p = product_at(batch, first);
  const Part part = {row, column, extent_of_part(p.m, row, PART_M), extent_of_part(p.n, column, PART_N)};
  Slice next = load_slice(&p, part, 0);
  for (int t = first, start = 0; t < stop;) {
    const Slice present = next;
    start += 4 * DEPTH;
    if (start >= p.k) {
      start = 0;
      if (++t < stop) p = product_at(batch, t);
    }
    if (t < stop) next = load_slice(&p, part, start);
    multiply_slice(sums, &present, part, shared);
  }
  add_to_c(sums, &p, part, batch->is.alpha[0]);
}

kernel MFMA_KERNEL __attribute__((reqd_work_group_size(WAVE, 1, 1))) void multiply_batch(BATCH_PARAMETERS) {
  local Shared shared;
  const Batch batch = BATCH_FROM_PARAMETERS;
  multiply_run(&batch, PART_M, PART_N, &shared);
}
