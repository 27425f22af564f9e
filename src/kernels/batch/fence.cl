// Copies a list of offsets, and moves each block that lies outside its array to the nearest place inside. The C block
// of such an entry becomes NaN, so that no result hides the fault. Launch:  at least one work-item per entry. Data:
// Entry t is the three ints from entries[first + 3 t] on, and goes to copy[3 t]. C is seen as
//          ints, whose every bit set is a NaN in either precision.

// Matches FenceArguments in batch/fence.cpp.
typedef struct {
  long first, count;
  long least, most[3];            // the offsets that are in range
  long c;                         // where the block at offset `least` is
  long element_ints, block_ints;  // of C
} Arguments;

kernel void fence_entries(Arguments is, global const int* restrict entries, global int* restrict copy,
                          global int* restrict c) {
  const long t = get_global_id(0);
  if (t >= is.count) return;
  bool is_outside = false;
  long offset;
  UNROLLED(i, 3) {
    const long given = entries[is.first + 3 * t + i];
    offset = clamp(given, is.least, is.most[i]);
    is_outside |= offset != given;
    copy[3 * t + i] = offset;
  }
  if (!is_outside) return;
  volatile global int* block = c + is.c + (offset - is.least) * is.element_ints;
  for (long i = 0; i < is.block_ints; ++i) atomic_xchg(block + i, -1);
}
