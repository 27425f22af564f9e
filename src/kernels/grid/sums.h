// Arrays that many work-items add to.
// Defines: REPRODUCIBLE. If it is 1, each addend is cut into three whole numbers of SUM_WORD_BITS. Doubles add those
//          without rounding, so the order does not matter.
// Data:    if REPRODUCIBLE, a SumsHead and then three arrays of words, the most significant first.
// Needs:   clstream/atomics.h

#define SUM_WORD_BASE (double)(1L << SUM_WORD_BITS)

// A stale read costs only an atomic that changes nothing. A race detector cannot know that, and is given its own.
#ifndef PEEK
#define PEEK(pointer) (*(pointer))
#endif

// Right below 2^51. PoCL's rint() is a slow call.
INLINE double nearest_whole(double value) { return (value + 0x1.8p52) - 0x1.8p52; }

INLINE void add_words(global SumsHead* head, long index, double value) {
  global double* word = (global double*)(head + 1) + index;
  if (!isfinite(value)) return clstream_atomic_add_double(word, value);
  volatile global int* largest = &head->largest_exponent;
  const int exponent = as_long(value) >> 52 & 2047;
  if (exponent > PEEK(largest)) atomic_max(largest, exponent);
  const long size = head->size;
  double rest = value * head->scale;
  UNROLLED(i, 3) {
    const double whole = nearest_whole(rest);
    if (whole != 0) clstream_atomic_add_double(word + i * size, whole);
    rest = (rest - whole) * SUM_WORD_BASE;
  }
}

INLINE void add_to_sum(global double* sums, long index, double value) {
  if (REPRODUCIBLE) return add_words((global SumsHead*)sums, index, value);
  clstream_atomic_add_double(sums + index, value);
}
