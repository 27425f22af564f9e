// The inner tile of the CPU family: a panel of C that stays in vector registers over a stretch of products.
// Defines: those of batch.h;
//          WIDTH           reals per vector
//          TILE_M, TILE_N  the largest panel, in vectors down and columns across
//          DEPTH           steps along k that are unrolled
//          RUN             for a fixed shape, the most records in a stretch
//          EDGE            rows at the bottom that would leave a vector mostly empty; their vectors run across
//                          instead, which needs a fixed shape and a transposed B
// Data:    The last vector of a column may read past the block, into the buffer's padding at worst. Those lanes are
//          never stored.

// The width of the fewest, and then most equal, parts of `total` that are at most `most` wide.
#define WIDEST(total, most) CEIL_DIV(total, LARGER(CEIL_DIV(total, most), 1))

#if EDGE
#define VECTORS_ACROSS (int)CEIL_DIV((long)N* COMPONENTS, WIDTH)
#define EDGE_TILE WIDEST(VECTORS_ACROSS, LARGER(12 / (EDGE * COMPONENTS), 1))
#else
#define VECTORS_ACROSS 0
#define EDGE_TILE 1
#endif
#define MOST_VECTORS LARGER(TILE_M, EDGE_TILE)
#define MOST_LINES LARGER(TILE_N, EDGE)
#define LINE_REALS (64 / (int)sizeof(real))

// Columns that are a multiple of 512 bytes apart crowd into a few sets of the first-level cache. So the strip of A that
// a row of panels shares is copied together first, where it fits and a stretch has one record.
#if FIXED_SHAPE
#define PACKED \
  (RUN == 1 && M % (8 * LINE_REALS / COMPONENTS) == 0 && N > 4 * TILE_N && K <= 512 * LINE_REALS / (TILE_M * WIDTH))
#else
#define PACKED 0
#endif

typedef JOIN(REAL, WIDTH) vector;
typedef vector __attribute__((aligned(sizeof(real)))) unaligned_vector;
typedef union {
  vector all;
  real lane[WIDTH];
} Lanes;

// The records from `first` on that share its C, up to `stop` at most. The first panel moves that to where they end.
typedef struct {
  const Batch* batch;
  Record first, stop;
  long ahead;  // from a record to the one that is prefetched meanwhile, in ints
  int panels;
  int shares[2];  // of any shape: the reals of A and of B that a step prefetches
  vector* strip;  // if PACKED
} Stretch;

// `lines` columns of `vectors` vectors each or, across, as many rows. The counts are constants after inlining.
typedef struct {
  bool across;
  int vectors, lines;
  long first_real;  // along the vectors
  int first_line;
  int index;  // among the panels of the block
} Panel;

// For complex numbers, sums[j][r] is the vector operand times component r of the other one.
typedef vector Sums[MOST_LINES][COMPONENTS][MOST_VECTORS];

// Counted from the panel's first. Lines past the last are never stored. In a transposed B they lie within a vector's
// reach, and otherwise they repeat the last.
INLINE int line_of(const Product* p, Panel panel, int j) {
  return FIXED_SHAPE || B_TRANSPOSED ? j : min(j, p->n - 1 - panel.first_line);
}

INLINE void pack_strip(const Product* p, Panel panel, vector* strip) {
  for (long l = 0; l < p->k; ++l) {
    global const real* column = p->a + l * p->m * COMPONENTS + panel.first_real;
    UNROLLED(i, MOST_VECTORS) {
      if (i < panel.vectors) strip[l * panel.vectors + i] = ((global const unaligned_vector*)column)[i];
    }
  }
}

INLINE void multiply_step(Sums sums, const Product* p, Panel panel, const vector* strip, long l) {
  global const real* a = p->a + l * p->m * COMPONENTS;
  global const real* b = p->b + l * p->b_depth_step * COMPONENTS;
  global const unaligned_vector* vectors = (global const unaligned_vector*)((panel.across ? b : a) + panel.first_real);
  // All lines are reached from one pointer. With an index for each, LLVM runs short of registers and spills vectors.
  const long line_step = (panel.across ? 1L : p->b_column_step) * COMPONENTS;
  global const real* lines = (panel.across ? a : b) + panel.first_line * line_step;
  // The shorter side of the panel stays in registers, while the longer one passes through a single register.
  const bool tall = panel.vectors > panel.lines * COMPONENTS;
  enum { factors = MOST_LINES * COMPONENTS };
  UNROLLED(at, factors * MOST_VECTORS) {
    const int i = tall ? at / factors : at % MOST_VECTORS, f = tall ? at % factors : at / MOST_VECTORS;
    const int j = f / COMPONENTS, r = f % COMPONENTS;
    if (j >= panel.lines || i >= panel.vectors) continue;
    const real factor = lines[line_of(p, panel, j) * line_step + r];
    sums[j][r][i] += (PACKED && !panel.across ? strip[l * panel.vectors + i] : vectors[i]) * factor;
  }
}

// Each of a block's `turns` fetches its share, so that memory is busy all the time and never in bursts. For any shape
// that is `any_share`, of at most a line.
INLINE void prefetch_share(global const real* block, long reals, long turn, int turns, int any_share) {
  const int share = FIXED_SHAPE ? min(CEIL_DIV(reals, turns), 8L * LINE_REALS) : any_share;
  // OpenCL's own prefetch() does nothing on PoCL.
  UNROLLED(i, FIXED_SHAPE ? 8 : 1) {
    if (i == 0 || i * LINE_REALS < share)
      __builtin_prefetch((const void*)(size_t)(block + turn * share + i * LINE_REALS));
  }
}

INLINE void multiply_product(Sums sums, const Stretch* stretch, Record record, Panel panel) {
  const Product p = product_of(stretch->batch, record);
  const Product coming = product_of(stretch->batch, record + stretch->ahead);
  if (PACKED && !panel.across && panel.first_line == 0) pack_strip(&p, panel, stretch->strip);
  const int groups = p.k / DEPTH;
  ROLLED(int g = 0; g < groups; ++g) {
    const long turn = (long)panel.index * groups + g;
    prefetch_share(coming.a, (long)p.m * p.k * COMPONENTS, turn, stretch->panels * groups, stretch->shares[0]);
    prefetch_share(coming.b, (long)p.n * p.k * COMPONENTS, turn, stretch->panels * groups, stretch->shares[1]);
    UNROLLED(l, DEPTH) multiply_step(sums, &p, panel, stretch->strip, g * DEPTH + l);
  }
  for (int l = groups * DEPTH; l < p.k; ++l) multiply_step(sums, &p, panel, stretch->strip, l);
}

// The finished vector i of line j. If it is complex it includes alpha; if not, that is fused into the add to C.
INLINE vector result_of(Sums sums, const Batch* batch, int j, int i) {
#if COMPONENTS == 2
  const Lanes by_real = {sums[j][0][i]}, by_imag = {sums[j][1][i]};
  Lanes result;
  UNROLLED(e, WIDTH / 2) {
    real element[2] = {by_real.lane[2 * e] - by_imag.lane[2 * e + 1], by_real.lane[2 * e + 1] + by_imag.lane[2 * e]};
    scale(batch, element);
    UNROLLED(r, 2) result.lane[2 * e + r] = element[r];
  }
  return result.all;
#else
  return sums[j][0][i];
#endif
}

// Adds the panel's vector i of a line. No other work-item has this C.
INLINE void add_vector(const Product* p, Panel panel, long line, int i, real factor, vector value) {
  const long start = panel.first_real + i * WIDTH;
  const long reals = (long)(panel.across ? p->n : p->m - EDGE) * COMPONENTS;
  global real* c = p->c + (panel.across ? line : line * p->m) * COMPONENTS;
  if (!panel.across && (i + 1 < panel.vectors || start + WIDTH <= reals || (FIXED_SHAPE && reals % WIDTH == 0))) {
    *(global unaligned_vector*)(c + start) += factor * value;
    return;
  }
  const Lanes lanes = {value};
  const long element_step = (panel.across ? p->m : 1) * COMPONENTS;
  UNROLLED(e, WIDTH) {
    if (start + e >= reals) continue;
    c[(start / COMPONENTS + e / COMPONENTS) * element_step + e % COMPONENTS] += factor * lanes.lane[e];
  }
}

INLINE bool is_in_stretch(const Stretch* stretch, const Product* head, Record record) {
  if (record == stretch->stop) return false;
  const Product next = product_of(stretch->batch, record);
  return same_c(head, &next);
}

INLINE void multiply_panel(Stretch* stretch, Panel panel) {
  Sums sums;
  UNROLLED(j, MOST_LINES)
    UNROLLED(r, COMPONENTS)
      UNROLLED(i, MOST_VECTORS) sums[j][r][i] = 0;
  const Product p = product_of(stretch->batch, stretch->first);
  Record record = stretch->first;
  do {
    multiply_product(sums, stretch, record, panel);
  } while (is_in_stretch(stretch, &p, record += stretch->batch->is.stride));
  stretch->stop = record;
  const real factor = COMPONENTS == 1 ? stretch->batch->is.alpha[0] : 1;
  UNROLLED(j, MOST_LINES)
    UNROLLED(i, MOST_VECTORS) {
      if (j >= panel.lines || i >= panel.vectors || (!FIXED_SHAPE && panel.first_line + j >= p.n)) continue;
      add_vector(&p, panel, panel.first_line + j, i, factor, result_of(sums, stretch->batch, j, i));
    }
}
