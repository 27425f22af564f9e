// What each reduction keeps of the elements that it has seen, and how two such states become one.
// Defines: those of vectors.h; one of SUM, DOT, CONJUGATE_DOT, NORM and LARGEST.

#if defined(SUM) || defined(DOT) || defined(CONJUGATE_DOT)
// Not a Number: Intel's compiler keeps a vector of doubles in memory if it is also seen as ints.
typedef struct {
  real sum[COMPONENTS];
} State;

INLINE State nothing(void) { return (State){{0}}; }

INLINE State merged(State one, State other) {
  UNROLLED(r, COMPONENTS) one.sum[r] += other.sum[r];
  return one;
}

INLINE State with_element(State state, Number x, global const real* y, long index) {
#if defined(CONJUGATE_DOT) && COMPONENTS == 2
  x.y = -x.y;
#endif
#ifndef SUM
  x = product(x, LOAD(y));
#endif
#if COMPONENTS == 1
  return (State){{state.sum[0] + x}};
#else
  return (State){{state.sum[0] + x.x, state.sum[1] + x.y}};
#endif
}

INLINE void store_result(State state, global real* result, global long* index) {
  UNROLLED(r, COMPONENTS) result[r] = state.sum[r];
}

#elif defined(NORM)
// A work-item whose sum of squares is tiny or huge sums again, with its numbers scaled by a power of two. As in Blue's
// method, the three kinds of sums are kept apart.
#define BY_PRECISION(in_float, in_double) JOIN(FOR_, REAL)(in_float, in_double)
#define FOR_float(in_float, in_double) in_float
#define FOR_double(in_float, in_double) in_double
#define TINY BY_PRECISION(0x1p-40f, 0x1p-450)
#define HUGE BY_PRECISION(0x1p40f, 0x1p450)
#define UP BY_PRECISION(0x1p86f, 0x1p600)
#define DOWN BY_PRECISION(0x1p-86f, 0x1p-600)

typedef struct {
  real tiny, usual, huge;
} State;

INLINE State nothing(void) { return (State){0, 0, 0}; }
INLINE State merged(State one, State other) {
  return (State){one.tiny + other.tiny, one.usual + other.usual, one.huge + other.huge};
}

INLINE State with_element(State state, Number x, global const real* y, long index) {
#if COMPONENTS == 1
  state.usual += x * x;
#else
  state.usual += x.x * x.x + x.y * x.y;
#endif
  return state;
}

// hypot would let an infinity hide a NaN.
INLINE void store_result(State state, global real* result, global long* index) {
  const real norm = hypot(sqrt(state.huge) * UP, hypot(sqrt(state.usual), sqrt(state.tiny) * DOWN));
  *result = isnan(state.usual) ? state.usual : norm;
}

#else
typedef struct {
  real magnitude[8 / sizeof(real)];  // the first; a float has a neighbour so that the state has no padding
  long index;
} State;

INLINE State nothing(void) { return (State){{-1}, -1}; }

INLINE State merged(State one, State other) {
  const real x = one.magnitude[0], y = other.magnitude[0];
  const bool are_equal = x == y || (isnan(x) && isnan(y));
  const bool takes_other = are_equal ? other.index < one.index : y > x || isnan(y);
  return (State){{takes_other ? y : x}, takes_other ? other.index : one.index};
}

// A state sees its elements in their order.
INLINE State with_element(State state, Number x, global const real* y, long index) {
  const real held = state.magnitude[0];
#if COMPONENTS == 1
  const real magnitude = fabs(x);
#else
  const real bound = fabs(x.x) + fabs(x.y);
  if (bound <= held) return state;  // which spares nearly all roots
  const real magnitude = isnan(bound) ? bound : hypot(x.x, x.y);
#endif
  const bool keeps = magnitude <= held || isnan(held);
  return (State){{keeps ? held : magnitude}, keeps ? state.index : index};
}

INLINE void store_result(State state, global real* result, global long* index) {
  *result = state.index >= 0 ? state.magnitude[0] : 0;
  if (index != 0) *index = state.index;
}
#endif
