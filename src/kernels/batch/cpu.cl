// A batch of any type on a CPU device.
// The batch is cut into pieces that share no C, so C needs neither atomics nor locks, and results are reproducible.
// Spin locks would stall whenever their holder loses its core, which is common when ranks share cores.
// Work-items draw pieces by ticket, because PoCL deals work-groups out unevenly.
// Defines: those of cpu_panel.h.
// Launch:  work-groups of one item, about as many as there are cores. `teams` is the number of pieces.
// Data:    `counter` is 0 before and after; `sorted` has room for all records.

#define BINS 4096
#define WINDOW 256  // records whose bins are worked out at a time, with vectors

#if FIXED_SHAPE
// Runs `body` on the fewest, and then most equal, parts of `total` that are at most `most` wide.
#define CUT(start, width, total, most, body)                                                                 \
  {                                                                                                          \
    enum { wide = WIDEST(total, most), narrow_end = (CEIL_DIV(total, most) * wide - (total)) * (wide - 1) }; \
    ROLLED(int start = 0; start < narrow_end; start += wide - 1) {                                           \
      const int width = wide - 1;                                                                            \
      body;                                                                                                  \
    }                                                                                                        \
    ROLLED(int start = narrow_end; start < (total); start += wide) {                                         \
      const int width = wide;                                                                                \
      body;                                                                                                  \
    }                                                                                                        \
  }
#define VECTORS_DOWN (int)CEIL_DIV((long)(M - EDGE) * COMPONENTS, WIDTH)

INLINE void multiply_stretch(Stretch* stretch) {
  stretch->panels = CEIL_DIV(VECTORS_DOWN, TILE_M) * CEIL_DIV(N, TILE_N) + CEIL_DIV(VECTORS_ACROSS, EDGE_TILE);
  vector strip[PACKED ? K * TILE_M : 1];
  stretch->strip = strip;
  int index = 0;
  CUT(i, vectors, VECTORS_DOWN, TILE_M,
      CUT(j, lines, N, TILE_N, multiply_panel(stretch, (Panel){false, vectors, lines, (long)i * WIDTH, j, index++})))
#if EDGE
  CUT(i, vectors, VECTORS_ACROSS, EDGE_TILE,
      multiply_panel(stretch, (Panel){true, vectors, EDGE, (long)i * WIDTH, M - EDGE, index++}))
#endif
}
#else
// Panels have an even number of columns from this on, which keeps the kernel small.
#define LEAST_LINES (4 / COMPONENTS)

// The last two parts are about equal, since a narrow panel has too few sums to keep the arithmetic busy.
INLINE int next_part(int left, int most) { return left >= 2 * most ? most : (left > most ? (left + 1) / 2 : left); }

INLINE void multiply_stretch(Stretch* stretch) {
  const Product p = product_of(stretch->batch, stretch->first);
  const int vectors_down = CEIL_DIV((long)p.m * COMPONENTS, WIDTH);
  const long panels = (long)CEIL_DIV(vectors_down, TILE_M) * CEIL_DIV(p.n, TILE_N);
  UNROLLED(i, 2) stretch->shares[i] = min((float)(i == 0 ? p.m : p.n) * COMPONENTS / panels + 0.99f, (float)LINE_REALS);
  for (int i = 0, index = 0, vectors; i < vectors_down; i += vectors) {
    vectors = next_part(vectors_down - i, TILE_M);
    for (int j = 0, lines; j < p.n; j += lines, ++index) {
      lines = max((next_part(p.n - j, TILE_N) + 1) & ~1, LEAST_LINES);
      UNROLLED(kind, TILE_M * ((TILE_N - LEAST_LINES) / 2 + 1)) {
        const Panel panel = {false, kind % TILE_M + 1, kind / TILE_M * 2 + LEAST_LINES, (long)i * WIDTH, j, index};
        if (panel.vectors == vectors && panel.lines == lines) multiply_panel(stretch, panel);
      }
    }
  }
}
#endif

INLINE void multiply_piece(const Batch* batch, int begin, int end) {
  // What is prefetched must not push the present products out of the first-level cache.
  const long product_bytes = ((long)batch->is.m + batch->is.n) * batch->is.k * COMPONENTS * sizeof(real);
  const long ahead = batch->is.stride > 3 && !FIXED_SHAPE ? min(batch->is.run, 8) : clamp(8192 / product_bytes, 1L, 8L);
  const long longest = batch->is.run * batch->is.stride, farthest = ahead * batch->is.stride;
  const Record last_stop = record_at(batch, end);
  for (Record first = record_at(batch, begin); first != last_stop;) {
    const long left = last_stop - first, length = min(longest, left);
    Stretch stretch = {batch, first, first + length, min(farthest, left - length), 1, {0, 0}, 0};
    multiply_stretch(&stretch);
    first = stretch.stop;
  }
}

INLINE int shape_fields(const Batch* batch) { return min(batch->is.stride - 3, 3); }

INLINE int c_offset(const Batch* batch, int index) { return record_at(batch, index)[2]; }

// Whether none of the `count` records after `first` has a C that lies before its predecessor's.
INLINE bool rises(Record first, int count, int stride) {
  int falls = 0;
  for (long t = 0; t < count; ++t) falls |= first[(t + 1) * stride + 2] < first[t * stride + 2];
  return !falls;
}

typedef int16 __attribute__((aligned(4))) unaligned_ints;

// The same for records of three ints. Sixteen of them fill three vectors, in each of which C has its own lanes.
INLINE bool rises_in_threes(Record first, int count) {
  const int16 lanes = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  int16 falls = 0;
  int t = 0;
  ROLLED(; t + 16 <= count; t += 16) {
    UNROLLED(i, 3) {
      global const int* at = first + 3 * t + 16 * i;
      falls |=
          (*(global const unaligned_ints*)(at + 3) < *(global const unaligned_ints*)at) & ((lanes + 16 * i) % 3 == 2);
    }
  }
  return !any(falls) && rises(first + 3 * t, count - t, 3);
}

// Every work-item reads all records for this, which for small blocks would otherwise take a quarter of the time.
INLINE bool is_sorted_by_c(const Batch* batch) {
  for (int first = 0; first < batch->is.count - 1; first += 1024) {
    const Record record = record_at(batch, first);
    const int count = min(1024, batch->is.count - 1 - first), stride = batch->is.stride;
    if (!(stride == 3 ? rises_in_threes(record, count) : rises(record, count, stride))) return false;
  }
  return true;
}

INLINE int even_share(const Batch* batch, int piece, int pieces) { return (long)batch->is.count * piece / pieces; }

// Where a piece of a sorted batch begins: at the first new C from its even share on.
INLINE int sorted_boundary(const Batch* batch, int piece, int pieces) {
  int t = even_share(batch, piece, pieces);
  while (t > 0 && t < batch->is.count && c_offset(batch, t) == c_offset(batch, t - 1)) ++t;
  return t;
}

// The division by bin_width is a multiplication. High bits are mixed in, so that no stride crowds into a few bins.
INLINE void find_bins(Record first, int count, int stride, uint reciprocal, uint* bins) {
  for (long t = 0; t < count; ++t) {
    const uint block = (ulong)(uint)first[t * stride + 2] * reciprocal >> 32;
    bins[t] = (block + block / BINS * 1237) % BINS;
  }
}

// Returns the number of records in the window.
INLINE int bins_of_window(const Batch* batch, int first, uint reciprocal, uint* bins) {
  const int count = min(WINDOW, batch->is.count - first);
  if (batch->is.stride == 3) {
    find_bins(record_at(batch, first), count, 3, reciprocal, bins);
  } else {
    find_bins(record_at(batch, first), count, batch->is.stride, reciprocal, bins);
  }
  return count;
}

// Every work-item counts for itself, so that all agree on the pieces without waiting for each other.
INLINE void find_bin_starts(const Batch* batch, uint reciprocal, int starts[BINS + 1]) {
  for (int bin = 0; bin <= BINS; ++bin) starts[bin] = 0;
  for (int first = 0; first < batch->is.count; first += WINDOW) {
    uint bins[WINDOW];
    const int count = bins_of_window(batch, first, reciprocal, bins);
    for (int t = 0; t < count; ++t) ++starts[bins[t] + 1L];
  }
  for (int bin = 0; bin < BINS; ++bin) starts[bin + 1] += starts[bin];
}

INLINE uint first_bin(const Batch* batch, const int starts[BINS + 1], int piece, int pieces) {
  const int share = even_share(batch, piece, pieces);
  uint bin = 0;
  while (starts[bin] < share) ++bin;
  return bin;
}

// Copies the records of the bins from `low` to `high` to their places, in their original order within each bin.
INLINE void gather_bins(const Batch* batch, uint reciprocal, const int starts[BINS + 1], uint low, uint high,
                        global int* sorted) {
  int places[BINS];
  for (uint bin = low; bin < high; ++bin) places[bin] = starts[bin];
  for (int first = 0; first < batch->is.count; first += WINDOW) {
    // Picking first and copying afterwards avoids a branch that no predictor can guess.
    uint bins[WINDOW], picked[WINDOW];
    const int length = bins_of_window(batch, first, reciprocal, bins);
    long count = 0;
    for (int t = 0; t < length; ++t) {
      picked[count] = t;
      count += bins[t] - low < high - low;
    }
    for (long i = 0; i < count; ++i) {
      const Record from = record_at(batch, first + picked[i]);
      global int* to = sorted + (long)places[bins[picked[i]]]++ * batch->is.stride;
      UNROLLED(field, 3) to[field] = from[field];
      for (int field = 1; !FIXED_SHAPE && field <= shape_fields(batch); ++field) to[-field] = from[-field];
    }
  }
}

// Without the attribute PoCL 7 splits each 512-bit vector in two, and spills.
__attribute__((min_vector_width(8 * sizeof(vector)))) kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
multiply_batch(BATCH_PARAMETERS, volatile global int* counter, global int* sorted) {
  const Batch given = BATCH_FROM_PARAMETERS;
  const bool in_order = is_sorted_by_c(&given);
  const uint reciprocal = min(CEIL_DIV(1UL << 32, arguments.bin_width), (ulong)UINT_MAX);
  // Pieces of a sorted batch cost nothing to find, so there can be many. The others cost a pass over all records.
  const int pieces = in_order ? 16 * arguments.teams : arguments.teams;
  global int* sorted_records = sorted + shape_fields(&given);
  Batch batch = given;
  int starts[BINS + 1];
  if (!in_order) {
    find_bin_starts(&given, reciprocal, starts);
    batch.records = sorted_records;
  }
  int piece;
  while ((piece = atomic_inc(counter)) < pieces) {
    int begin, end;
    if (in_order) {
      begin = sorted_boundary(&given, piece, pieces), end = sorted_boundary(&given, piece + 1, pieces);
    } else {
      const uint low = first_bin(&given, starts, piece, pieces), high = first_bin(&given, starts, piece + 1, pieces);
      gather_bins(&given, reciprocal, starts, low, high, sorted_records);
      begin = starts[low], end = starts[high];
    }
    multiply_piece(&batch, begin, end);
  }
  if (piece == pieces + get_global_size(0) - 1) atomic_xchg(counter, 0);
}
