// How a generated kernel reaches memory. It sees one dense sheet of complex points, which it transforms forward,
// through LOAD and STORE. Strides, real signals, index maps and the backward direction thus cost no pass of their own.
// Defines: IS_DOUBLE, LENGTH, LINES, GENERATED_LINES, and FROM_FORM, FROM_WIDTH, TO_FORM, TO_WIDTH.
// Launch:  as generated, with one work-item per sheet in the third dimension.
// Data:    point i of a sheet is in row i / width and column i % width; sweep.hpp describes the forms.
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

#define DENSE 0
#define STRIDED 1
#define REAL 2
#define HALF 3
#define MAPPED 4

#if FROM_FORM == REAL
#define FromElement Real
#else
#define FromElement Point
#endif
#if TO_FORM == REAL
#define ToElement Real
#else
#define ToElement Point
#endif

typedef struct {
  long sheet, row, column;
  uint period;
} Steps;

// Interleaved lines may be fewer than the generated kernel believes. These two take its index of a point.
static inline bool is_padding(uint i) { return GENERATED_LINES == LINES ? false : i % GENERATED_LINES >= LINES; }
static inline uint without_padding(uint i) { return i - i / GENERATED_LINES * (GENERATED_LINES - LINES); }

// Negative for a point that a map leaves out.
static inline long position_of(int form, uint width, global const int* restrict map, Steps steps, uint i) {
  const uint sheet = get_group_id(2);
  const uint row = i / width;
  const uint column = i % width;
  if (form == DENSE) return sheet * steps.sheet + i;
  if (form == MAPPED) {
    const int target = map[sheet % steps.period * (POINTS / width) + row];
    return target < 0 ? -1 : sheet / steps.period * steps.sheet + (target * width + column);
  }
  const uint stored_column = form == HALF ? min(column, LENGTH - column) : column;
  return sheet * steps.sheet + row * steps.row + stored_column * steps.column;
}

static inline Point load_point(global const FromElement* from, global const int* restrict map, Steps steps, Real sign,
                               uint i) {
  if (is_padding(i)) return (Point)0;
  i = without_padding(i);
  const long position = position_of(FROM_FORM, FROM_WIDTH, map, steps, i);
#if FROM_FORM == REAL
  return (Point)(from[position], 0);
#else
  Point value = 0;
  if (FROM_FORM != MAPPED || position >= 0) value = from[position];
  if (FROM_FORM == HALF) {
    const uint k = i % LENGTH;
    if (2 * k > LENGTH) value.y = -value.y;
    if (k == 0 || 2 * k == LENGTH) value.y = 0;
  }
  return (Point)(value.x, sign * value.y);
#endif
}

static inline void store_point(global ToElement* to, global const int* restrict map, Steps steps, Real sign, uint i,
                               Point value) {
  if (is_padding(i)) return;
  i = without_padding(i);
  // The trial at planning sees a wrong point, but not one written past the sheet's end.
  if (i >= POINTS) return;
  if (TO_FORM == HALF && i % LENGTH > LENGTH / 2) return;
  const long position = position_of(TO_FORM, TO_WIDTH, map, steps, i);
#if TO_FORM == REAL
  to[position] = value.x;
#else
  if (TO_FORM != MAPPED || position >= 0) to[position] = (Point)(value.x, sign * value.y);
#endif
}

#define ARRAY(name)                                                                                    \
  name, long name##_offset, global const int *restrict name##_map, long name##_sheet, long name##_row, \
      long name##_column
#define ARRAYS global const FromElement *ARRAY(from), global ToElement *ARRAY(to), uint period, Real sign
#define PLACE(name) name + name##_offset, name##_map, ((Steps){name##_sheet, name##_row, name##_column, period})
#define LOAD(i) load_point(PLACE(from), sign, i)
#define STORE(i, value) store_point(PLACE(to), sign, i, value)

#if LENGTH == 1
// A line of one point is its own transform.
kernel void copy_points(ARRAYS, global const Point* twiddles) {
  const uint i = get_global_id(0);
  if (i < POINTS) STORE(i, LOAD(i));
}
#endif
