// One arithmetic for real and complex doubles.
// Defines: COMPONENTS (2 for complex numbers, else 1);
//          LANES, the work-items that run down a column together, which divides DENSE_GROUP.
#if COMPONENTS == 1
#define number double
INLINE number from_parts(double re, double im) { return re; }
INLINE double real_part(number x) { return x; }
INLINE double imaginary_part(number x) { return 0; }
INLINE number times(number x, number y) { return x * y; }
INLINE double squared(number x) { return x * x; }
INLINE number reciprocal(number x) { return 1 / x; }
#else
#define number double2
INLINE number from_parts(double re, double im) { return (double2)(re, im); }
INLINE double real_part(number x) { return x.x; }
INLINE double imaginary_part(number x) { return x.y; }
INLINE number times(number x, number y) { return (double2)(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x); }
INLINE double squared(number x) { return x.x * x.x + x.y * x.y; }
// Scaled, since the square may overflow or vanish.
INLINE number reciprocal(number x) {
  const double size = fmax(fabs(x.x), fabs(x.y));
  const number unit = x / size;
  return (double2)(unit.x, -unit.y) / squared(unit) / size;
}
#endif

INLINE number from_real(double re) { return from_parts(re, 0); }
INLINE number conjugated(number x) { return from_parts(real_part(x), -imaginary_part(x)); }

#define WHOLE_GROUP __attribute__((reqd_work_group_size(DENSE_GROUP, 1, 1)))

// Loads that are in flight together. An unrolled loop would leave its remainder to go one by one.
#define BURST (LANES > 1 ? 16 / COMPONENTS : 1)

// All items of a group call it together, and each gets the sum over its LANES.
INLINE number sum_of_lanes(local number* of_items, number own) {
  if (LANES == 1) return own;
  const int item = get_local_id(0), first = item / LANES * LANES;
  barrier(CLK_LOCAL_MEM_FENCE);
  of_items[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  number sums[2] = {0, 0};
  UNROLLED(i, LANES) sums[i % 2] += of_items[first + i];
  return sums[0] + sums[1];
}
