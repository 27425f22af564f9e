// Sums one level of a CPU's padded copies into the grids.
// Launch: any number of items, which share out the planes.
kernel void grid_sum_copies(global const void* levels, int index, global const double* restrict copies, long copy_size,
                            int copy_count, global double* restrict grids) {
  global const Level* level = (global const Level*)levels + index;
  const long plane = (long)level->size[0] * level->size[1];
  for (int z = get_global_id(0); z < level->size[2]; z += get_global_size(0)) {
    global double* sums = grids + level->first_point + z * plane;
    global const double* part = copies + level->first_padded_point + z * (plane + VECTOR_POINTS);
    for (long i = 0; i < plane; ++i) sums[i] = part[i];
    for (int copy = 1; copy < copy_count; ++copy) {
      for (long i = 0; i < plane; ++i) sums[i] += part[copy * copy_size + i];
    }
  }
}
