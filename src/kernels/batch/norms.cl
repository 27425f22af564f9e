// The sum of squares of each listed block, without a root.
// Defines: REAL; COMPONENTS; SUM, the type to add in; ITEMS per work-group, a power of two.
// Launch:  one work-group per block.
// Data:    Block t has sizes[t] elements and starts offsets[t] elements after data[base]. Each of the three lists
//          starts at the index that follows it.

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void squared_norms(global const real* data, long base,
                                                                             global const int* offsets,
                                                                             long first_offset, global const int* sizes,
                                                                             long first_size, global float* norms,
                                                                             long first_norm) {
  local SUM sums[ITEMS];
  const int item = get_local_id(0);
  const long t = get_group_id(0), reals = (long)sizes[first_size + t] * COMPONENTS;
  global const real* block = data + base + (long)offsets[first_offset + t] * COMPONENTS;
  SUM sum = 0;
  for (long i = item; i < reals; i += ITEMS) sum += (SUM)block[i] * block[i];
  sums[item] = sum;
  for (int distance = ITEMS / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < distance) sums[item] += sums[item + distance];
  }
  if (item == 0) norms[first_norm + t] = sums[0];
}
