// Transforms lines of any length and in any form, by Stockham's algorithm in local memory. It follows access.cl.
// Defines: ANY_LENGTH; ITEMS per work-group; Lanes, a vector of one or more Points that belong to neighbouring lines.
// Launch:  a work-group for each 2^line_bits lines, and one for each set in the third dimension.
// Data:    roots[j] is exp(-2 pi i j / length). `memory` holds the group's lines twice, interleaved.

#define LANE_BITS (31 - clz((uint)(sizeof(Lanes) / sizeof(Point))))
#define SHARED_OUT(i, count) ROLLED(uint i = get_local_id(0); i < (count); i += ITEMS)

// On a CPU a barrier costs much compile time, even for one item.
INLINE void meet(void) {
  if (ITEMS > 1) barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE uint radix_of(uint number) {
  uint radix = number % 4 == 0 ? 4 : 2;
  while (number % radix != 0) ++radix;
  return radix;
}

// The sum over r of terms[r * distance] * roots[r * turn % length].
INLINE Lanes rotated_sum(local const Lanes* terms, uint distance, uint radix, global const Point* roots, uint turn,
                         uint length) {
  Lanes by_real = *terms, by_imag = 0;
  ROLLED(uint r = 1, angle = turn; r < radix; ++r, angle += turn) {
    if (angle >= length) angle -= length;
    by_real += terms[r * distance] * roots[angle].x;
    by_imag += terms[r * distance] * roots[angle].y;
  }
  by_real.even -= by_imag.odd;
  by_real.odd += by_imag.even;
  return by_real;
}

// A point of all lines takes 2^bits Lanes. Returns the one of the two arrays that ends up with the spectra.
INLINE local Lanes* transformed(local Lanes* held, local Lanes* spare, uint length, uint bits,
                                global const Point* roots) {
  for (uint done = 1, rest = length; rest > 1;) {
    const uint radix = radix_of(rest);
    rest /= radix;
    const uint distance = rest << bits;
    SHARED_OUT(i, length << bits) {
      const uint k = i / distance;
      spare[i] =
          rotated_sum(held + k % done * radix * distance + i % distance, distance, radix, roots, k * rest, length);
    }
    meet();
    local Lanes* const filled = spare;
    spare = held, held = filled;
    done *= radix;
  }
  return held;
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void transform_lines(ARRAYS, uint length, uint lines,
                                                                               uint4 forms, uint2 strides,
                                                                               uint line_bits,
                                                                               global const Point* roots,
                                                                               local Lanes* memory) {
  const uint points = length << line_bits, bits = line_bits - LANE_BITS;
#define OWN_LINE(i) (((uint)get_group_id(0) << line_bits) + ((i) & ((1 << line_bits) - 1)))
#define IN_SET(i) (((i) >> line_bits) * strides.x + OWN_LINE(i) * strides.y)
  SHARED_OUT(i, points)((local Point*)memory)[i] = OWN_LINE(i) < lines ? LOAD(IN_SET(i)) : (Point)0;
  meet();
  local const Point* spectra = (local Point*)transformed(memory, memory + (length << bits), length, bits, roots);
  SHARED_OUT(i, points) {
    if (OWN_LINE(i) < lines) STORE(IN_SET(i), spectra[i]);
  }
}
