// Sorts a batch's records by C, and those of one C as they were given, whatever the timing.
// Defines: those of group_by_c.cl, which stands before this file.
// Launch:  count_bins, list_members and place_records_in_order, each with one work-item per record.
// Data:    `scratch` is as for group_by_c.cl, and then has two ints for each record: the members of each bin in turn.

INLINE global int* members_in(Arguments is, global int* scratch) {
  return scratch + (long)is.count * (is.stride + 1) + BINS_PER_ITEM * ITEMS;
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void list_members(Arguments is, global const int* records,
                                                                            global int* scratch) {
  global const int* ranks = scratch + (long)is.count * is.stride;
  global const int* starts = ranks + is.count;
  const long t = get_global_id(0);
  if (t >= is.count) return;
  global const int* record = records + is.first + t * is.stride;
  vstore2((int2)(record[is.c_field], (int)t), starts[slot_of(is, record)] + ranks[t], members_in(is, scratch));
}

// Each record counts the members that belong before it. The work grows as the square of a bin, but is spread over the
// device, whereas one team will have to multiply all products of a C.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void place_records_in_order(Arguments is,
                                                                                      global const int* records,
                                                                                      global int* scratch) {
  global const int* starts = scratch + (long)is.count * (is.stride + 1);
  const long t = get_global_id(0);
  if (t >= is.count) return;
  global const int* from = records + is.first + t * is.stride;
  const uint bin = bin_of(is, from);
  const int c = from[is.c_field], begin = starts[slot_of_bin(bin)];
  const int end = bin + 1 < BINS ? starts[slot_of_bin(bin + 1)] : is.count;
  long place = begin;
  for (int i = begin; i < end; ++i) {
    const int2 member = vload2(i, members_in(is, scratch));
    place += member.s0 < c || (member.s0 == c && member.s1 < t);
  }
  for (int field = 0; field <= is.c_field; ++field) scratch[place * is.stride + field] = from[field];
}
