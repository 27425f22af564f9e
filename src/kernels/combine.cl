// y = alpha x + beta y. A vector whose factor is 0 is not read.
// Defines: those of vectors.h.

// Matches KernelFactor in vectors/combine.cpp.
typedef struct {
  real value[16 / sizeof(real)];
  long times, over;  // places in their buffers, or -1
} Factor;

#if COMPONENTS == 1
INLINE Number scaled(Number factor, Number x) { return factor == 1 ? x : factor * x; }
INLINE Number quotient(Number x, Number y) { return x / y; }
#else
// A real factor must keep an infinity in its component.
INLINE Number scaled(Number factor, Number x) {
  return factor.y != 0 ? product(factor, x) : factor.x == 1 ? x : factor.x * x;
}

// Scaled first, so that no square overflows.
INLINE Number quotient(Number x, Number y) {
  if (y.y == 0) return x / y.x;
  const real size = fmax(fabs(y.x), fabs(y.y));
  const Number unit = y / size;
  return product(x / size, (Number)(unit.x, -unit.y)) / (unit.x * unit.x + unit.y * unit.y);
}
#endif

INLINE Number value_of(Factor factor, global const real* times, global const real* over) {
  const Number value = LOAD(factor.value);
  if (is_zero(value) || (factor.times < 0 && factor.over < 0)) return value;
  Number ratio = factor.times >= 0 ? LOAD(times + factor.times) : ONE;
  if (factor.over >= 0 && !is_zero(ratio)) ratio = quotient(ratio, LOAD(over + factor.over));
  return scaled(value, ratio);
}

// The flags and the strides are constants where they can be, for a CPU's compiler to use vectors.
INLINE void combine_span(Walk walk, Number alpha, global const real* x, long x_stride, Number beta, global real* y,
                         long y_stride, bool reads_x, bool reads_y) {
#define TERM(factor, vector, index) scaled(factor, LOAD(ELEMENT(vector, vector##_stride, index)))
#define RESULT(index)                                                \
  (reads_x && reads_y ? TERM(alpha, x, index) + TERM(beta, y, index) \
   : reads_x          ? TERM(alpha, x, index)                        \
   : reads_y          ? TERM(beta, y, index)                         \
                      : (Number)0)
  long first = first_of(walk);
  const long end = end_of(walk);
  for (; is_whole_round(first, end); first += ROUND * ITEMS) {
    Number results[ROUND];
    UNROLLED(i, ROUND) results[i] = RESULT(first + i * ITEMS);
    UNROLLED(i, ROUND) STORE(results[i], ELEMENT(y, y_stride, first + i * ITEMS));
  }
  ROLLED(; first < end; first += ITEMS) STORE(RESULT(first), ELEMENT(y, y_stride, first));
}

GROUPED void vector_combine(Walk walk, Factor a, Factor b, global const real* x, global real* y,
                            global const real* a_times, global const real* a_over, global const real* b_times,
                            global const real* b_over) {
  const Number alpha = value_of(a, a_times, a_over), beta = value_of(b, b_times, b_over);
  const bool reads_x = !is_zero(alpha), reads_y = !is_zero(beta);
  x += walk.x, y += walk.y;
  if (walk.x_stride != 1 || walk.y_stride != 1) {
    combine_span(walk, alpha, x, walk.x_stride, beta, y, walk.y_stride, reads_x, reads_y);
  } else if (reads_x && reads_y) {
    combine_span(walk, alpha, x, 1, beta, y, 1, true, true);
  } else if (reads_x) {
    combine_span(walk, alpha, x, 1, beta, y, 1, true, false);
  } else {
    combine_span(walk, alpha, x, 1, beta, y, 1, false, reads_y);
  }
}
