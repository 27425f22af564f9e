// The self-test of an atomics method: all items add to the same few sums.
// Defines: REAL, and the method (see clstream/atomics.h).
#include "clstream/atomics.h"
#include "common.h"

kernel void contend(global real* sums, int sum_count, int rounds) {
  const int item = get_global_id(0);
  for (int round = 0; round < rounds; ++round) atomic_add_real(sums + (item + round) % sum_count, 1 + item % 5);
}
