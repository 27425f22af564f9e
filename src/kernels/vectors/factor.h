// The value of a clstream_factor. Its powers of two are kept apart, so that no step overflows or underflows.
// Defines: those of vectors.h.

// Match KernelPlace and KernelFactor in vectors/combine.cpp.
typedef struct {
  long start;       // in its buffer
  long components;  // 0 if there is no such number
} Place;
typedef struct {
  real mantissa[16 / sizeof(real)];
  long exponent;
  Place times, over;
} Factor;

#if COMPONENTS == 1
INLINE real size_of(Number x) { return fabs(x); }
INLINE Number number_at(Place place, global const real* buffer) { return buffer[place.start]; }
INLINE Number scaled(Number factor, Number x) { return factor == 1 ? x : factor * x; }
INLINE Number quotient(Number x, Number y) { return x / y; }
#else
INLINE real size_of(Number x) { return fmax(fabs(x.x), fabs(x.y)); }

INLINE Number number_at(Place place, global const real* buffer) {
  return (Number)(buffer[place.start], place.components == 2 ? buffer[place.start + 1] : 0);
}

// A real factor must keep an infinity in its component.
INLINE Number scaled(Number factor, Number x) {
  return factor.y != 0 ? product(factor, x) : factor.x == 1 ? x : factor.x * x;
}

// Of mantissas, whose squares are safe.
INLINE Number quotient(Number x, Number y) {
  return y.y == 0 ? x / y.x : product(x, (Number)(y.x, -y.y)) / (y.x * y.x + y.y * y.y);
}
#endif

// mantissa 2^exponent
typedef struct {
  Number mantissa;
  int exponent;
} Wide;

#define MOST_EXPONENT (sizeof(real) == 4 ? 126 : 1022)

// In two steps, as one power of two cannot lead from a subnormal number to 1.
INLINE Number shifted(Number x, int exponent) {
  const int first = clamp(exponent / 2, -MOST_EXPONENT, MOST_EXPONENT);
  const int second = clamp(exponent - first, -MOST_EXPONENT, MOST_EXPONENT);
  return x * ldexp((real)1, first) * ldexp((real)1, second);
}

INLINE int exponent_of(Number x) {
  const real size = size_of(x);
  return size != 0 && isfinite(size) ? ilogb(size) : 0;
}

INLINE Wide widened(Number x) {
  const int exponent = exponent_of(x);
  return (Wide){shifted(x, -exponent), exponent};
}

INLINE Wide wide_product(Wide factor, Wide x) {
  return (Wide){scaled(factor.mantissa, x.mantissa), factor.exponent + x.exponent};
}

// Its exponent is 0 unless it is beyond the range of the type.
INLINE Wide value_of(Factor factor, global const real* times, global const real* over) {
  const Number given = LOAD(factor.mantissa);
  if (is_zero(given) || (factor.times.components == 0 && factor.over.components == 0))
    return (Wide){given, factor.exponent};
  Wide ratio = widened(factor.times.components > 0 ? number_at(factor.times, times) : ONE);
  if (is_zero(ratio.mantissa)) return ratio;
  if (factor.over.components > 0) {
    const Wide divisor = widened(number_at(factor.over, over));
    ratio = (Wide){quotient(ratio.mantissa, divisor.mantissa), ratio.exponent - divisor.exponent};
  }
  Wide value = wide_product(widened(given), ratio);
  value.exponent += factor.exponent;
  const bool is_in_range = abs(value.exponent + exponent_of(value.mantissa)) <= MOST_EXPONENT;
  return is_in_range ? (Wide){shifted(value.mantissa, value.exponent), 0} : value;
}
