// y = alpha x + beta y. A vector whose factor is 0 is not read.
// Defines: those of factor.h.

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

INLINE Number wide_term(Wide factor, global const real* element) {
  if (is_zero(factor.mantissa)) return 0;
  if (factor.exponent == 0) return scaled(factor.mantissa, LOAD(element));
  const Wide term = wide_product(factor, widened(LOAD(element)));
  return shifted(term.mantissa, term.exponent);
}

// A factor that the type cannot hold may still give products that it can.
INLINE void combine_wide_span(Walk walk, Wide alpha, global const real* x, Wide beta, global real* y) {
  ROLLED(long i = first_of(walk); i < end_of(walk); i += ITEMS) {
    global real* const element = ELEMENT(y, walk.y_stride, i);
    STORE(wide_term(alpha, ELEMENT(x, walk.x_stride, i)) + wide_term(beta, element), element);
  }
}

GROUPED void vector_combine(Walk walk, Factor a, Factor b, global const real* x, global real* y,
                            global const real* a_times, global const real* a_over, global const real* b_times,
                            global const real* b_over) {
  const Wide wide_alpha = value_of(a, a_times, a_over), wide_beta = value_of(b, b_times, b_over);
  const Number alpha = wide_alpha.mantissa, beta = wide_beta.mantissa;
  const bool reads_x = !is_zero(alpha), reads_y = !is_zero(beta);
  x += walk.x, y += walk.y;
  if (wide_alpha.exponent != 0 || wide_beta.exponent != 0) {
    combine_wide_span(walk, wide_alpha, x, wide_beta, y);
  } else if (walk.x_stride != 1 || walk.y_stride != 1) {
    combine_span(walk, alpha, x, walk.x_stride, beta, y, walk.y_stride, reads_x, reads_y);
  } else if (reads_x && reads_y) {
    combine_span(walk, alpha, x, 1, beta, y, 1, true, true);
  } else if (reads_x) {
    combine_span(walk, alpha, x, 1, beta, y, 1, true, false);
  } else {
    combine_span(walk, alpha, x, 1, beta, y, 1, false, reads_y);
  }
}
