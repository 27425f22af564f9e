// How a team that is a whole work-group works through its run of a batch.
// Defines: those of batch.h. The kernel's file supplies Shared and multiply_part.
// Launch:  one work-group for each run and team.

typedef struct Shared Shared;

// One part of the C that the records from `first` to `stop` share.
INLINE void multiply_part(const Batch* batch, int first, int stop, int row, int column, local Shared* shared);

INLINE void multiply_run(const Batch* batch, int part_m, int part_n, local Shared* shared) {
  const uint group = get_group_id(0), teams = batch->is.teams;
  const int begin = group / teams * batch->is.run, end = min(begin + batch->is.run, batch->is.count);
  // No run is empty. With the test at the top of the loop, PoCL 5 and 6 give all work-items the same number.
  int first = begin;
  do {
    const int stop = end_of_same_c(batch, first, end);
    const Product head = product_at(batch, first);
    const uint parts_m = CEIL_DIV(head.m, part_m), parts_n = CEIL_DIV(head.n, part_n);
    const int sum_end = end_of_sum(batch, first, stop);
    const uint parts = ONE_SUM_PER_C && sum_end == first ? 0 : parts_m * parts_n;
    for (uint part = group % teams; part < parts; part += teams) {
      multiply_part(batch, first, sum_end, part % parts_m * part_m, part / parts_m % parts_n * part_n, shared);
    }
    first = stop;
  } while (first < end);
}
