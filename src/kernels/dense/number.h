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
