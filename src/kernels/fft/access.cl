// How a kernel reaches memory. It sees one dense set of complex points, which it transforms forward,
// through LOAD and STORE. Strides, real signals, index maps and the backward direction thus cost no pass of their own.
// Defines: IS_DOUBLE, LENGTH, LINES, GENERATED_LINES, and FROM_FORM, FROM_WIDTH, TO_FORM, TO_WIDTH.
//          With ANY_LENGTH, all but the first come from the kernel's parameters `length`, `lines` and `forms`.
// Launch:  as generated, with one work-item per set in the third dimension.
// Data:    point i of a set is in row i / width and column i % width; sweep.hpp describes the forms.
//          `sign` is 1, or -1 to conjugate on the way in and out, which turns forward into backward.
// Needs:   OpenCL C 1.2, and cl_khr_fp64 for double.
#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define Real double
#define Point double2
#else
#define Real float
#define Point float2
#endif

#define POINTS (LENGTH * LINES)
#define MOST_OWN_MIRRORS 8  // of a grid's points

#define DENSE 0
#define STRIDED 1
#define REAL 2
#define HALF 3
#define MAPPED 4
#define MIRRORED 5
#define PAIRS 6
#define PAIRED_HALF 7
#define UNPAIRED 8
#define SPECTRUM 9

typedef struct {
  long set, row, column;
  uint period;
#ifdef ANY_LENGTH
  uint length, lines;
  uint4 forms;
#endif
} Steps;

#ifdef ANY_LENGTH
#define FromElement Real
#define ToElement Real
#define MORE_STEPS length, lines, forms
#define LENGTH steps.length
#define LINES steps.lines
#define GENERATED_LINES LINES
#define FROM_FORM steps.forms.s0
#define FROM_WIDTH steps.forms.s1
#define TO_FORM steps.forms.s2
#define TO_WIDTH steps.forms.s3
#else
#define MORE_STEPS
#if FROM_FORM == REAL || FROM_FORM == PAIRS
#define FromElement Real
#else
#define FromElement Point
#endif
#if TO_FORM == REAL || TO_FORM == PAIRS
#define ToElement Real
#else
#define ToElement Point
#endif
#endif

// Interleaved lines may be fewer than the generated kernel believes. These two take its index of a point.
static inline bool is_padding(Steps steps, uint i) {
  return GENERATED_LINES == LINES ? false : i % GENERATED_LINES >= LINES;
}
static inline uint without_padding(Steps steps, uint i) { return i - i / GENERATED_LINES * (GENERATED_LINES - LINES); }

// Negative for a point that a map leaves out.
static inline long position_of(int form, uint width, global const int* restrict map, Steps steps, uint i) {
  const uint set = get_group_id(2);
  const uint row = i / width;
  const uint column = i % width;
  if (form == DENSE) return set * steps.set + i;
  if (form == MAPPED) {
    const int target = map[set % steps.period * (POINTS / width) + row];
    return target < 0 ? -1 : set / steps.period * steps.set + (target * width + column);
  }
  const uint stored_column = form == HALF ? min(column, LENGTH - column) : column;
  return set * steps.set + row * steps.row + stored_column * steps.column;
}

static inline Point conjugate(Point value) { return (Point)(value.x, -value.y); }

#define SOURCE(Element) global const Element *from, global const int *restrict map, Steps steps, uint i

static inline Point from_real(SOURCE(Real)) { return (Point)(from[position_of(REAL, FROM_WIDTH, map, steps, i)], 0); }

static inline Point from_pairs(SOURCE(Real)) {
  from += position_of(STRIDED, LINES, map, steps, i);
  return (Point)(from[0], i % LINES + LINES < steps.row ? from[LINES] : 0);
}

static inline Point from_mirrored(SOURCE(Point)) {
  const int target = map[i];
  if (target == -1) return (Point)0;
  from += get_group_id(2) * steps.set;
  if (target < INT_MIN + MOST_OWN_MIRRORS) return (Point)(from[map[POINTS + (target - INT_MIN)]].x, 0);
  const Point value = from[target < 0 ? -2 - target : target];
  return target < 0 ? conjugate(value) : value;
}

static inline Point from_spectrum(SOURCE(Point)) {
  const Point value = from[position_of(DENSE, 1, map, steps, i)];
  const uint k = i / LINES, line = i % LINES, x = steps.column, y = steps.row;
  const bool is_own_mirror = (k == 0 || 2 * k == LENGTH) && (line == 0 || line == x || line == y || line == x + y);
  return (Point)(value.x, is_own_mirror ? 0 : value.y);
}

static inline Point from_paired_half(SOURCE(Point)) {
  const uint k = i / LINES, line = i % LINES;
  const int row = map[min(k, LENGTH - k)];
  if (row < 0) return (Point)0;
  from += get_group_id(2) * steps.set + row * steps.row + line;
  const Point a = from[0], b = line + LINES < steps.row ? from[LINES] : (Point)0;
  if (k == 0 || 2 * k == LENGTH) return (Point)(a.x, b.x);
  return 2 * k > LENGTH ? (Point)(a.x + b.y, b.x - a.y) : (Point)(a.x - b.y, b.x + a.y);
}

static inline Point from_unpaired(SOURCE(Point)) {
  const uint set = get_group_id(2), pairs = (POINTS + 1) / 2;
  from += set / steps.period * steps.set + (i < pairs ? i : i - pairs);
  map += 2 * (set % steps.period);
  const Point own = from[map[0] * pairs], mirror = conjugate(from[map[1] * pairs]);
  return (Real)0.5f * (i < pairs ? own + mirror : conjugate((own - mirror).yx));
}

static inline Point from_position(SOURCE(Point)) {
  const long position = position_of(FROM_FORM, FROM_WIDTH, map, steps, i);
  Point value = 0;
  if (FROM_FORM != MAPPED || position >= 0) value = from[position];
  if (FROM_FORM == HALF) {
    const uint k = i % LENGTH;
    if (2 * k > LENGTH) value.y = -value.y;
    if (k == 0 || 2 * k == LENGTH) value.y = 0;
  }
  return value;
}

static inline Point stored_point(SOURCE(void)) {
  if (FROM_FORM == REAL) return from_real(from, map, steps, i);
  if (FROM_FORM == PAIRS) return from_pairs(from, map, steps, i);
  if (FROM_FORM == MIRRORED) return from_mirrored(from, map, steps, i);
  if (FROM_FORM == PAIRED_HALF) return from_paired_half(from, map, steps, i);
  if (FROM_FORM == UNPAIRED) return from_unpaired(from, map, steps, i);
  if (FROM_FORM == SPECTRUM) return from_spectrum(from, map, steps, i);
  return from_position(from, map, steps, i);
}

static inline Point load_point(global const FromElement* from, global const int* restrict map, Steps steps, Real sign,
                               uint i) {
  if (is_padding(steps, i)) return (Point)0;
  const Point value = stored_point(from, map, steps, without_padding(steps, i));
  return (Point)(value.x, sign * value.y);
}

static inline void store_point(global ToElement* to, global const int* restrict map, Steps steps, Real sign, uint i,
                               Point value) {
  if (is_padding(steps, i)) return;
  i = without_padding(steps, i);
  // The self-test at planning sees a wrong point, but not one written past the set's end.
  if (i >= POINTS) return;
  if (TO_FORM == HALF && i % LENGTH > LENGTH / 2) return;
  value.y *= sign;
  if (TO_FORM == MIRRORED) {
    const int target = map[i];
    global Point* const set = (global Point*)to + get_group_id(2) * steps.set;
    if (target != -1) set[target < 0 ? -2 - target : target] = target < 0 ? conjugate(value) : value;
  } else if (TO_FORM == REAL || TO_FORM == PAIRS) {
    global Real* const reals = (global Real*)to + position_of(STRIDED, TO_WIDTH, map, steps, i);
    reals[0] = value.x;
    if (TO_FORM == PAIRS && i % LINES + LINES < steps.row) reals[LINES] = value.y;
  } else {
    const long position = position_of(TO_FORM, TO_WIDTH, map, steps, i);
    if (TO_FORM != MAPPED || position >= 0) ((global Point*)to)[position] = value;
  }
}

#define ARRAY(name) \
  name, long name##_offset, global const int *restrict name##_map, long name##_set, long name##_row, long name##_column
#define ARRAYS global const FromElement *ARRAY(from), global ToElement *ARRAY(to), uint period, Real sign
#define PLACE(name) \
  name + name##_offset, name##_map, ((Steps){name##_set, name##_row, name##_column, period, MORE_STEPS})
#define LOAD(i) load_point(PLACE(from), sign, i)
#define STORE(i, value) store_point(PLACE(to), sign, i, value)

#ifndef ANY_LENGTH
#if LENGTH == 1
// A line of one point is its own transform.
kernel void copy_points(ARRAYS, global const Point* twiddles) {
  const uint i = get_global_id(0);
  if (i < POINTS) STORE(i, LOAD(i));
}
#endif
#endif
