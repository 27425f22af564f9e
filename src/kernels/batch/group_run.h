// How a team that is a whole work-group works through its run of a batch.
// Defines: those of batch.h; INTEL_DRIVER, since other compilers name its extension without having it.
//          The kernel's file supplies Shared and multiply_part.
// Launch:  one work-group for each run and team.

typedef struct Shared Shared;

// One part of the C that the records from `first` to `stop` share.
INLINE void multiply_part(const Batch* batch, int first, int stop, int row, int column, local Shared* shared);

// Intel's GPUs have no scalar cache, so a walk along the records would wait for each. A sub-group sees many at once.
#if defined(INTEL_DRIVER) && defined(cl_intel_subgroups)
INLINE int end_of_same_c_for_all(const Batch* batch, int first, int limit) {
  const Product head = product_at(batch, first);
  int end = limit;
  for (int index = first + 1 + get_sub_group_local_id(); index < end; index += get_sub_group_size()) {
    const Product own = product_at(batch, index);
    if (!same_c(&head, &own)) end = index;
  }
  return sub_group_reduce_min(end);
}
#else
#define end_of_same_c_for_all end_of_same_c
#endif

INLINE void multiply_run(const Batch* batch, int part_m, int part_n, local Shared* shared) {
  const uint group = get_group_id(0), teams = batch->is.teams;
  const int begin = group / teams * batch->is.run, end = min(begin + batch->is.run, batch->is.count);
  // No run is empty. With the test at the top of the loop, PoCL 5 and 6 give all work-items the same number.
  int first = begin;
  do {
    const int stop = end_of_same_c_for_all(batch, first, end);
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
