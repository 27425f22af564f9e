// Which points a task has, and its Gaussian there. Both families work on lines of points, several at a time.
// Defines: LANES, the type that holds a number for each line; METHOD; DEGREE, the polynomials' degree.
//          With METHOD_DIRECT that is only the highest, and the kernels' argument `degree` counts.

typedef LANES lanes;
enum { X, Y, Z };

#if METHOD == METHOD_DIRECT
#define DEGREE_GIVEN(degree) (degree)
#define EACH_POWER(i, highest) for (int i = 0; i <= (highest); ++i)
#else
#define DEGREE_GIVEN(degree) DEGREE
#define EACH_POWER(i, highest) \
  UNROLLED(i, DEGREE + 1)      \
    if (i <= (highest))
#endif

// CP2K's allowance for rounding in a stepped sphere.
#define STEP_TOLERANCE 1e-8

// Steps from the anchor, both ends included.
typedef struct {
  int first, last;
} Extent;

INLINE Extent extent_of(global const Level* level, const Sphere* sphere, int axis) {
  const double reach = sphere->radius * level->steps_per_length[axis] + STEP_TOLERANCE;
  if (sphere->is_stepped) return (Extent){-(int)reach, (int)reach + 1};
  return (Extent){-(int)(reach - sphere->middle[axis] + 1) + 1, (int)(reach + sphere->middle[axis])};
}

// The stored indices that a mask leaves along an axis.
INLINE Extent unmasked(global const Level* level, int mask, int axis) {
  const int border = level->border[axis];
  return (Extent){mask >> 2 * axis & 1 ? border : 0,
                  min(level->size[axis] - (mask >> 2 * axis & 2 ? border : 0), level->period[axis]) - 1};
}

INLINE int wrapped(int index, int period) {
  while (index < 0) index += period;
  while (index >= period) index -= period;
  return index;
}

// Where a point is stored along an axis, or -1 if it is left out.
INLINE int stored_index(global const Level* level, int mask, int axis, int point) {
  const Extent kept = unmasked(level, mask, axis);
  const int index = wrapped(point, level->period[axis]);
  return index >= kept.first && index <= kept.last ? index : -1;
}

// The Gaussian's factor for one axis. A point's own exponential includes it.
INLINE lanes axis_factor(double exponent_per_step, lanes from_middle) {
  return METHOD == METHOD_DIRECT ? (lanes)1 : exp(-exponent_per_step * from_middle * from_middle);
}

// The metric, for lines along the axis c that are told apart by x and by the third axis, b.
typedef struct {
  int b, c;
  double xx, xb, bb, xc, bc, cc, cc_inverse;
  Upright upright;
} Lines;

INLINE Lines lines_along(global const Level* level, int c) {
  const int b = Y + Z - c;
  global const double(*g)[3] = level->metric;
  return (Lines){b, c, g[X][X], g[X][b], g[b][b], g[X][c], g[b][c], g[c][c], 1 / g[c][c], level->upright[c - Y]};
}

// A line's two coordinates in the method's frame, and what that adds to the third.
typedef struct {
  lanes x, b, lead;
} Line;

INLINE Line line_through(const Lines* lines, lanes x, lanes b) {
  if (METHOD != METHOD_DIRECT) return (Line){x, b, (lanes)0};
  return (Line){x, b + lines->upright.xb * x, lines->upright.xc * x + lines->upright.bc * b};
}

INLINE lanes along_line(Line line, double steps) { return METHOD == METHOD_DIRECT ? steps + line.lead : (lanes)steps; }

// At t steps along a line from the Gaussian's middle, the squared distance is across + 2 * tilt * t + cc * t^2.
// With METHOD_DIRECT it is across + cc * (t + tilt)^2, in which nothing cancels.
typedef struct {
  lanes across, tilt;
} Distance;

INLINE Distance distance_of(const Lines* lines, const Sphere* sphere, lanes x, lanes b) {
  x -= sphere->middle[X];
  b -= sphere->middle[lines->b];
  if (METHOD == METHOD_DIRECT) {
    const Line line = line_through(lines, x, b);
    return (Distance){lines->upright.xx * x * x + lines->upright.bb * line.b * line.b, line.lead};
  }
  const lanes square = lines->xx * x * x + lines->bb * b * b;
  if (METHOD == METHOD_SEPARABLE) return (Distance){square, (lanes)0};
  return (Distance){square + 2 * lines->xb * x * b, lines->xc * x + lines->bc * b};
}

// All of the Gaussian but the factor of the line's own axis, `point` steps from the anchor.
INLINE lanes gaussian_across(const Lines* lines, const Sphere* sphere, Distance distance, double point) {
  const double t = point - sphere->middle[lines->c];
  lanes square = distance.across;
  if (METHOD == METHOD_SHEARED) square += 2 * t * distance.tilt;
  if (METHOD == METHOD_DIRECT) square += lines->cc * (t + distance.tilt) * (t + distance.tilt);
  return exp(-sphere->exponent * square);
}

// What multiplies that from one point to the next, with METHOD_SHEARED.
INLINE lanes gaussian_ratio(const Sphere* sphere, Distance distance) {
  return METHOD == METHOD_SHEARED ? exp(-2 * sphere->exponent * distance.tilt) : (lanes)1;
}

// A line's points are the whole numbers from low to high.
typedef struct {
  lanes low, high;
} Chord;

#define FAR_AWAY 1e6

// `room` is what the squared radius leaves for the line. The root is never taken of 0, which is slow on GPUs.
INLINE Chord chord_about(const Lines* lines, lanes middle, lanes room, lanes margin) {
  const lanes reach = sqrt((room > 1e-200 ? room : (lanes)1e-200) * lines->cc_inverse) + margin;
  const lanes half_length = room < 0 ? (lanes)-FAR_AWAY : reach;
  return (Chord){middle - half_length, middle + half_length};
}

// What the squared radius leaves for a line, and the steps that its length is granted on top.
typedef struct {
  lanes room, tolerance;
} Allowance;

INLINE bool is_stepped(const Sphere* sphere) { return METHOD != METHOD_SHEARED && sphere->is_stepped; }

// CP2K grants the tolerance to the first of x, y and z along which a point is any steps away. Lines along y are asked
// for only within the sphere's extent in z.
INLINE Allowance stepped_allowance(const Lines* lines, const Sphere* sphere, lanes x, lanes b) {
  x = x > 0 ? x - 1 : -x;
  b = b > 0 ? b - 1 : -b;
  const lanes before = lines->c == Z ? x + b : x;
  if (lines->c == Z) b = x == 0 && b > 0 ? b - STEP_TOLERANCE : b;
  x = x > 0 ? x - STEP_TOLERANCE : x;
  lanes room = sphere->radius * sphere->radius - lines->bb * b * b - lines->xx * x * x;
  if (lines->c == Y) room = before == 0 && room < 0 ? (lanes)0 : room;
  return (Allowance){room, before == 0 ? (lanes)STEP_TOLERANCE : (lanes)0};
}

INLINE Chord round_chord(const Lines* lines, const Sphere* sphere, Distance distance) {
  const lanes drift = METHOD == METHOD_DIRECT ? distance.tilt : distance.tilt * lines->cc_inverse;
  lanes room = sphere->radius * sphere->radius - distance.across;
  if (METHOD == METHOD_SHEARED) room += drift * distance.tilt;
  return chord_about(lines, sphere->middle[lines->c] - drift, room, (lanes)0);
}

INLINE Chord chord_of(const Lines* lines, const Sphere* sphere, lanes x, lanes b, Distance distance) {
  if (!is_stepped(sphere)) return round_chord(lines, sphere, distance);
  const Allowance allowance = stepped_allowance(lines, sphere, x, b);
  return chord_about(lines, (lanes)0.5, allowance.room, 0.5 + allowance.tolerance);
}
