// Reorders a batch's records so that those with one C are neighbours: a counting sort by bins of C offsets.
// It saves the GPU families most of their atomics when a batch comes in another order.
// Defines: ITEMS per work-group; BINS, less than the number of `counters`.
// Launch:  count_bins and then place_records, each with one work-item per record.
// Data:    Record t is `stride` ints from records[first + t * stride] on, and has its C offset in field `c_field`.
//          `counters` are 0 before and after. `scratch` holds the reordered records, then a rank for each record,
//          then the start of each bin.

#define BINS_PER_ITEM CEIL_DIV(BINS, ITEMS)
#define TICKET (BINS_PER_ITEM * ITEMS)

// Matches GroupingArguments in batch/grouping.cpp.
typedef struct {
  long first;
  int count, stride, c_field, bin_width;
} Arguments;

INLINE uint bin_of(Arguments is, global const int* record) { return (uint)record[is.c_field] / is.bin_width % BINS; }

// Bins are interleaved, so that each item sums consecutive bins while neighbouring items read neighbouring counters.
INLINE int slot_of_bin(uint bin) { return bin % BINS_PER_ITEM * ITEMS + bin / BINS_PER_ITEM; }

INLINE int slot_of(Arguments is, global const int* record) { return slot_of_bin(bin_of(is, record)); }

INLINE int sum_of_earlier_items(int value, local int* sums) {
  const int item = get_local_id(0);
  int sum = value;
  for (int distance = 1; distance < ITEMS; distance *= 2) {
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= distance) sum += sums[item - distance];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return sum - value;
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void count_bins(Arguments is, global const int* records,
                                                                          volatile global int* counters,
                                                                          global int* scratch) {
  local int sums[ITEMS], ticket[1];
  global int* ranks = scratch + (long)is.count * is.stride;
  global int* starts = ranks + is.count;
  const long t = get_global_id(0);
  const int item = get_local_id(0);
  if (t < is.count) ranks[t] = atomic_inc(counters + slot_of(is, records + is.first + t * is.stride));
  // The last group to get here turns the counts into starts. It sees them all, as only atomics have touched them.
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (item == 0) ticket[0] = atomic_inc(counters + TICKET);
  barrier(CLK_LOCAL_MEM_FENCE);
  // The others go through the motions, because PoCL miscompiles barriers after a conditional return.
  const bool last = ticket[0] == get_num_groups(0) - 1;
  int counts[BINS_PER_ITEM] = {0}, total = 0;
  if (last) {
    UNROLLED(i, BINS_PER_ITEM) counts[i] = atomic_xchg(counters + i * ITEMS + item, 0);
    UNROLLED(i, BINS_PER_ITEM) total += counts[i];
  }
  int start = sum_of_earlier_items(total, sums);
  if (last) {
    UNROLLED(i, BINS_PER_ITEM) {
      starts[i * ITEMS + item] = start;
      start += counts[i];
    }
    if (item == 0) atomic_xchg(counters + TICKET, 0);
  }
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void place_records(Arguments is,
                                                                             global const int* restrict records,
                                                                             global int* restrict scratch) {
  global const int* ranks = scratch + (long)is.count * is.stride;
  global const int* starts = ranks + is.count;
  const long t = get_global_id(0);
  if (t >= is.count) return;
  global const int* from = records + is.first + t * is.stride;
  global int* to = scratch + (long)(starts[slot_of(is, from)] + ranks[t]) * is.stride;
  for (int field = 0; field <= is.c_field; ++field) to[field] = from[field];
}
