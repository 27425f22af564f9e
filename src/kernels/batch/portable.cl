// A batch of any type on any device.
// A team is one work-group. It keeps a part of C in registers while the C offset stays the same, and passes slices of
// A and B through local memory, fetching the next while it multiplies the present one.
// Defines: those of group_run.h and element.h;
//          ITEMS_M, ITEMS_N  the work-group, as a grid over the part of C
//          TILE_M, TILE_N    elements of C per work-item, spread evenly over the part
//          DEPTH             the length of a slice along k

#define ITEMS (ITEMS_M * ITEMS_N)
#define PART_M (ITEMS_M * TILE_M)
#define PART_N (ITEMS_N * TILE_N)
#define ITEM ((int)get_local_id(0))
#define SHARE_OF_A CEIL_DIV(PART_M* DEPTH, ITEMS)
#define SHARE_OF_B CEIL_DIV(PART_N* DEPTH, ITEMS)

// NVIDIA's local memory serves a warp in one pass and not two if neighbouring items read the same element. So the items
// go down the part two abreast: each shares its rows with one neighbour, and its columns with another.
#define ABREAST (ITEMS_N % 2 == 0 ? 2 : 1)
#define ITEM_M (ITEM / ABREAST % ITEMS_M)
#define ITEM_N (ITEM / (ABREAST * ITEMS_M) * ABREAST + ITEM % ABREAST)

// Lines of a tile that lie side by side, so that one load reads them. That spreads each atomic add over more memory,
// which only a deep product makes up for.
#if FIXED_SHAPE && COMPONENTS == 1 && TILE_M % 2 == 0 && TILE_N % 2 == 0
#define ADJACENT (K >= 16 ? 2 : 1)
#else
#define ADJACENT 1
#endif

// Which row or column of the part is number `index` of an item's tile.
INLINE int line_of(int index, int item, int items) {
  return (index / ADJACENT * items + item) * ADJACENT + index % ADJACENT;
}

typedef Element Sums[TILE_M][TILE_N];

// What one work-item carries of a slice, from global to local memory.
typedef struct {
  Element a[SHARE_OF_A], b[SHARE_OF_B];
} Share;

typedef struct __attribute__((aligned(16))) Shared {
  Element a[DEPTH * PART_M], b[DEPTH * PART_N];
} Slice;

// Element (x, l) of a slice that is `width` wide, or 0 outside the block, so that no stray NaN gets in.
INLINE Element fetch_element(global const real* from, int index, int width, int extent, int depth, int x_step,
                             int depth_step) {
  const int x = index % width, l = index / width;
  const Element zero = {{0}};
  if (x >= extent || l >= depth) return zero;
  return element_at(from, x * x_step + l * depth_step);
}

INLINE void fetch(Share* share, const Product* p, int row, int column, int start) {
  const int rows = extent_of_part(p->m, row, PART_M), columns = extent_of_part(p->n, column, PART_N);
  const int depth = extent_of_part(p->k, start, DEPTH);
  global const real* a = p->a + (long)(row + start * p->m) * COMPONENTS;
  global const real* b = p->b + (long)(column * p->b_column_step + start * p->b_depth_step) * COMPONENTS;
  UNROLLED(i, SHARE_OF_A) share->a[i] = fetch_element(a, ITEM + i * ITEMS, PART_M, rows, depth, 1, p->m);
  UNROLLED(i, SHARE_OF_B) {
    share->b[i] = fetch_element(b, ITEM + i * ITEMS, PART_N, columns, depth, p->b_column_step, p->b_depth_step);
  }
}

INLINE void publish(local Slice* slice, const Share* share) {
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED(i, SHARE_OF_A) {
    if (ITEM + i * ITEMS < DEPTH * PART_M) slice->a[ITEM + i * ITEMS] = share->a[i];
  }
  UNROLLED(i, SHARE_OF_B) {
    if (ITEM + i * ITEMS < DEPTH * PART_N) slice->b[ITEM + i * ITEMS] = share->b[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void multiply_slice(Sums sums, local const Slice* slice) {
  UNROLLED(l, DEPTH) {
    Element left[TILE_M], right[TILE_N];
    UNROLLED(i, TILE_M) left[i] = slice->a[l * PART_M + line_of(i, ITEM_M, ITEMS_M)];
    UNROLLED(j, TILE_N) right[j] = slice->b[l * PART_N + line_of(j, ITEM_N, ITEMS_N)];
    UNROLLED(i, TILE_M)
      UNROLLED(j, TILE_N) multiply_add(&sums[i][j], left[i], right[j]);
  }
}

INLINE void add_to_c(Sums sums, const Batch* batch, const Product* p, int row, int column) {
  UNROLLED(j, TILE_N)
    UNROLLED(i, TILE_M) {
      add_element(batch, p, row + line_of(i, ITEM_M, ITEMS_M), column + line_of(j, ITEM_N, ITEMS_N), sums[i][j]);
    }
}

INLINE void multiply_part(const Batch* batch, int first, int stop, int row, int column, local Slice* slice) {
  Sums sums = {{{{0}}}};
  Product p = product_at(batch, first);
  Share share;
  fetch(&share, &p, row, column, 0);
  for (int t = first, start = 0; t < stop;) {
    publish(slice, &share);
    start += DEPTH;
    if (start >= p.k) {
      start = 0;
      if (++t < stop) p = product_at(batch, t);
    }
    if (t < stop) fetch(&share, &p, row, column, start);
    multiply_slice(sums, slice);
  }
  add_to_c(sums, batch, &p, row, column);
}

kernel MANY_REGISTERS __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply_batch(BATCH_PARAMETERS) {
  local Slice slice;
  const Batch batch = BATCH_FROM_PARAMETERS;
  multiply_run(&batch, PART_M, PART_N, &slice);
}
