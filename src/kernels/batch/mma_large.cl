// A batch of one large shape in real double precision on NVIDIA's FP64 tensor cores.
// A team is one work-group, whose warps each keep a part of its piece of C. Slices of A and B are copied to local
// memory in the background. There they are padded, so that no size of block makes the warps collide on a bank.
// Defines: those of group_run.h and mma_sums.h;
//          WARPS_M, WARPS_N  the work-group, as a grid over the piece
//          DEPTH             the steps of 4 along k in a slice
//          STAGES            slices in local memory

#define WARPS (WARPS_M * WARPS_N)
#define ITEMS (32 * WARPS)
#define WARP (int)(get_local_id(0) / 32)
#define PIECE_M (WARPS_M * PART_M)
#define PIECE_N (WARPS_N * PART_N)
#define WIDEST LARGER(PIECE_M, PIECE_N)
#define SLICE (4 * DEPTH)
#define PADDING 4
#define NARROW 48

// Lines beyond the block hold anything, since they reach only sums that are dropped. Depths beyond it are 0.
typedef struct {
  double a[SLICE][PIECE_M + PADDING], b[SLICE][PIECE_N + PADDING];
} Slice;

struct Shared {
  union {
    Slice slices[STAGES];
    double strips[WARPS][THROUGH_STRIPS ? 8 * PART_M : 1];
  };
};

// A slice among those of all the records in a sum.
typedef struct {
  int record, start;
  Product p;
} Cursor;

INLINE void advance(Cursor* at, const Batch* batch, int stop) {
  at->start += SLICE;
  if (at->start < K) return;
  at->start = 0;
  if (++at->record < stop) at->p = product_at(batch, at->record);
}

// Outside the block it reads nothing, and writes 0.
INLINE void start_copy(local double* to, global const double* from, bool inside) {
  __asm__ volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"((uint)(size_t)to), "l"(from),
                   "r"(inside ? 8 : 0)
                   : "memory");
}

// From a block whose lines are neighbours in memory. A warp takes one depth at a time.
INLINE void copy_across(local double* to, int width, global const double* from, int ld, int lines, int depth) {
  to += WARP * (width + PADDING) + LANE, from += WARP * ld + LANE;
  UNROLLED(s, CEIL_DIV(SLICE, WARPS))
    UNROLLED(i, CEIL_DIV(WIDEST, 32)) {
      const int l = s * WARPS, x = 32 * i;
      if (x >= width || (l + WARPS > SLICE && l + WARP >= SLICE) || x + LANE >= lines) continue;
      start_copy(to + l * (width + PADDING) + x, from + l * ld + x, l + WARP < depth);
    }
}

// The same for all lines of a narrow block, which would leave many lanes idle. Here the items take its elements in
// turn.
INLINE void copy_in_turn(local double* to, int width, global const double* from, int lines, int depth) {
  UNROLLED(i, CEIL_DIV(SLICE * NARROW, ITEMS)) {
    const uint at = i * ITEMS + get_local_id(0);
    if (i * ITEMS >= SLICE * lines || ((i + 1) * ITEMS > SLICE * lines && at >= SLICE * lines)) continue;
    start_copy(to + (at + at / lines * (width + PADDING - lines)), from + at, at < depth * lines);
  }
}

INLINE void copy_lines(local double* to, int width, global const double* from, int ld, int lines, int depth) {
  if (ld <= width && ld <= NARROW) {
    copy_in_turn(to, width, from, ld, depth);
  } else {
    copy_across(to, width, from, ld, lines, depth);
  }
}

// From a B whose depths are neighbours in memory. A warp takes 8 depths of 4 columns at a time.
INLINE void copy_down(local Slice* slice, global const double* from, int ld, int columns, int depth) {
  const int own_l = LANE / 16 * 4 + LANE % 4, own_x = WARP * 4 + LANE / 4 % 4;
  from += own_x * ld + own_l;
  UNROLLED(i, CEIL_DIV(PIECE_N, 4 * WARPS))
    UNROLLED(s, CEIL_DIV(SLICE, 8)) {
      const int l = 8 * s, x = 4 * WARPS * i;
      if (own_x + x >= columns || own_l + l >= SLICE) continue;
      start_copy(&slice->b[own_l + l][own_x + x], from + x * ld + l, own_l + l < depth);
    }
}

// Each call makes a group of copies, if only an empty one, since waits count groups.
INLINE void fetch(local Slice* slice, Cursor* at, const Batch* batch, int stop, int row, int column) {
  if (at->record < stop) {
    const Product* p = &at->p;
    const int rows = extent_of_part(M, row, PIECE_M), columns = extent_of_part(N, column, PIECE_N);
    const int depth = extent_of_part(K, at->start, SLICE);
    global const double* b = p->b + (column * p->b_column_step + at->start * p->b_depth_step);
    copy_lines(slice->a[0], PIECE_M, p->a + (row + at->start * M), M, rows, depth);
    if (B_TRANSPOSED) {
      copy_lines(slice->b[0], PIECE_N, b, N, columns, depth);
    } else {
      copy_down(slice, b, K, columns, depth);
    }
    advance(at, batch, stop);
  }
  __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

// Then the slice before it is free too, as all warps have finished with it.
INLINE void await_oldest_slice(void) {
  __asm__ volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void multiply_slice(Sums sums, local const Slice* slice, Part part, int depth) {
  UNROLLED(s, DEPTH) {
    if (s > 0 && 4 * s >= depth) return;
    double left[TILE_M], right[TILE_N];
    UNROLLED(i, TILE_M) left[i] = slice->a[4 * s + MEMBER][WARP % WARPS_M * PART_M + 8 * i + GROUP];
    UNROLLED(j, TILE_N) right[j] = slice->b[4 * s + MEMBER][WARP / WARPS_M * PART_N + 8 * j + GROUP];
    multiply_fragments(sums, left, right, part);
  }
}

// It is empty for a warp that lies beyond the block's edge, and only helps with the copies.
INLINE Part own_part(int piece_row, int piece_column) {
  const int row = piece_row + WARP % WARPS_M * PART_M, column = piece_column + WARP / WARPS_M * PART_N;
  const int rows = min(PART_M, M - row), columns = min(PART_N, N - column);
  const Part part = {row, column, rows, columns, TILE_M, TILE_N, BY_EIGHTS, BY_EIGHTS, LANE};
  return part;
}

INLINE void multiply_part(const Batch* batch, int first, int stop, int row, int column, local Shared* shared) {
  const Product head = product_at(batch, first);
  const Part part = own_part(row, column);
  const bool has_work = part.rows > 0 && part.columns > 0;
  Sums sums = {{{0}}};
  Cursor at = {first, 0, head}, ahead = at;
  UNROLLED(s, STAGES - 1) fetch(shared->slices + s, &ahead, batch, stop, row, column);
  for (int present = 0, vacant = STAGES - 1; at.record < stop; advance(&at, batch, stop)) {
    await_oldest_slice();
    fetch(shared->slices + vacant, &ahead, batch, stop, row, column);
    if (has_work) multiply_slice(sums, shared->slices + present, part, extent_of_part(K, at.start, SLICE));
    vacant = present, present = present + 1 < STAGES ? present + 1 : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (has_work) add_to_c(sums, batch, &head, part, shared->strips[WARP]);
  if (THROUGH_STRIPS) barrier(CLK_LOCAL_MEM_FENCE);
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply_batch(BATCH_PARAMETERS) {
  local Shared shared;
  const Batch batch = BATCH_FROM_PARAMETERS;
  multiply_run(&batch, PIECE_M, PIECE_N, &shared);
}
