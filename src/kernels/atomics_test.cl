// The self-test of an atomics method: all items add to the same few sums, and in the end as much to whole numbers.
// They go on until they have met `enough` times, which is when another item has ended a round during one's own.
// Defines: REAL, and the method (see clstream/atomics.h).
// Data:    `whole` has `sum_count` numbers, and then the count of meetings.

kernel void contend(global real* sums, volatile global int* whole, int sum_count, int most_rounds, int enough) {
  const int item = get_global_id(0);
  volatile global int* meetings = whole + sum_count;
  for (int round = 0; round == 0 || (round < most_rounds && atomic_add(meetings, 0) < enough); ++round) {
    const int which = (item + round) % sum_count, seen = atomic_add(whole + which, 0);
    // So many that a thread which loses its core is most likely within one. Their sum is 1.
    ROLLED(int add = 0; add < 33; ++add) atomic_add_real(sums + which, add % 2 == 0 ? 1 : -1);
    if (atomic_inc(whole + which) != seen) atomic_inc(meetings);
  }
}
