// How the kernels of every family read a batch: C += alpha A B for each record of a list.
// Defines: REAL; COMPONENTS (2 for complex numbers, else 1); B_TRANSPOSED (1 if every B is stored n x k);
//          for a fixed shape also M, N and K; ONE_SUM_PER_C, if all records of a C are neighbours and must go to one
//          team.
// Data:    Blocks are column-major and unpadded. A record is `stride` ints. With 3 they are the offsets of A, B and C,
//          in elements. With 4, one int of 10 bits each for m, n and k comes before those; with more, three ints.

#ifdef M
#define FIXED_SHAPE 1
#else
#define FIXED_SHAPE 0
#endif

#ifndef ONE_SUM_PER_C
#define ONE_SUM_PER_C 0
#endif

// Matches KernelArguments in batch/families/launch.hpp.
typedef struct {
  long a, b, c;  // where offset 0 is in each buffer, in reals
  long records;  // where the first record's offset of A is, in ints
  real alpha[16 / sizeof(real)];
  int count;
  int stride;
  int m, n, k;           // the shape, if the records have none
  int transposed_up_to;  // B is stored n x k if neither exceeds this, else k x n
  int run;               // records that a team of work-items takes in a row
  int teams;             // teams that share one run, each working on other parts of C
  int bin_width;         // offsets of C that share a bin when the records are grouped
  int unused;
} Arguments;

typedef struct {
  Arguments is;
  global const int* records;
  global const real* a;
  global const real* b;
  global real* c;
} Batch;

#define BATCH_PARAMETERS                                                                  \
  Arguments arguments, global const int *restrict records, global const real *restrict a, \
      global const real *restrict b, global real *restrict c
#define BATCH_FROM_PARAMETERS \
  { arguments, records + arguments.records, a + arguments.a, b + arguments.b, c + arguments.c }

typedef struct {
  int m, n, k;
  int b_column_step, b_depth_step;  // B(l, j) is element l * b_depth_step + j * b_column_step
  global const real* a;
  global const real* b;
  global real* c;
} Product;

// Points at a record's offsets.
typedef global const int* Record;

INLINE Record record_at(const Batch* batch, int index) { return batch->records + (long)index * batch->is.stride; }

INLINE Product product_of(const Batch* batch, Record record) {
#if FIXED_SHAPE
  const int m = M, n = N, k = K;
#else
  int m = batch->is.m, n = batch->is.n, k = batch->is.k;
  if (batch->is.stride > 4) {
    m = record[-3], n = record[-2], k = record[-1];
  } else if (batch->is.stride == 4) {
    m = record[-1] & 1023, n = record[-1] >> 10 & 1023, k = record[-1] >> 20;
  }
#endif
  const bool transposed = B_TRANSPOSED || (!FIXED_SHAPE && max(n, k) <= batch->is.transposed_up_to);
  const Product product = {m,
                           n,
                           k,
                           transposed ? 1 : k,
                           transposed ? n : 1,
                           batch->a + (long)record[0] * COMPONENTS,
                           batch->b + (long)record[1] * COMPONENTS,
                           batch->c + (long)record[2] * COMPONENTS};
  return product;
}

INLINE Product product_at(const Batch* batch, int index) { return product_of(batch, record_at(batch, index)); }

INLINE bool same_c(const Product* one, const Product* other) {
  return one->c == other->c && one->m == other->m && one->n == other->n;
}

// The end of the records from `first` on that share its C, or `limit`. Their sum is added to C at once.
INLINE int end_of_same_c(const Batch* batch, int first, int limit) {
  const Product head = product_at(batch, first);
  int end = first + 1;
  for (; end < limit; ++end) {
    const Product next = product_at(batch, end);
    if (!same_c(&head, &next)) break;
  }
  return end;
}

// Where the sum that begins at `first` ends, given that its C goes on at least to `stop`. With ONE_SUM_PER_C it belongs
// wholly to the run in which that C first appears, and is empty for the others.
INLINE int end_of_sum(const Batch* batch, int first, int stop) {
  if (!ONE_SUM_PER_C) return stop;
  const bool has_begun_earlier = first > 0 && end_of_same_c(batch, first - 1, first + 1) > first;
  return has_begun_earlier ? first : end_of_same_c(batch, stop - 1, batch->is.count);
}

// How much of a dimension lies in the part that starts at `start`. It is a constant where the parts are all whole.
INLINE int extent_of_part(int total, int start, int part_size) {
  return FIXED_SHAPE && total % part_size == 0 ? part_size : min(part_size, total - start);
}

// Multiplies one element by alpha. A real alpha must not carry an infinity from one component into the other.
INLINE void scale(const Batch* batch, real element[COMPONENTS]) {
  const real re = batch->is.alpha[0];
#if COMPONENTS == 2
  const real im = batch->is.alpha[1], x = element[0], y = element[1];
  element[0] = im == 0 ? re * x : re * x - im * y;
  element[1] = im == 0 ? re * y : re * y + im * x;
#else
  element[0] *= re;
#endif
}
