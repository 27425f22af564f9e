// All-pairs Lennard-Jones dynamics in reduced units, by leapfrog. Vectors are padded to four doubles.
// Defines: GROUP, the work-group size of kick.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Each group passes all positions through local memory, a tile at a time.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void kick(int n, double dt, global const double4* position,
                                                                    global double4* velocity) {
  local double4 tile[GROUP];
  const int i = get_global_id(0), item = get_local_id(0);
  const double4 own = position[min(i, n - 1)];
  double fx = 0, fy = 0, fz = 0;
  for (int first = 0; first < n; first += GROUP) {
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[item] = position[min(first + item, n - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    const int count = min(GROUP, n - first);
#pragma unroll 4
    for (int j = 0; j < count; ++j) {
      const double x = own.x - tile[j].x, y = own.y - tile[j].y, z = own.z - tile[j].z;
      // An atom's distance to itself only has to be harmless, since x, y and z are 0.
      const double r2 = 1 / (first + j == i ? 1 : x * x + y * y + z * z), r6 = r2 * r2 * r2;
      const double strength = r2 * r6 * (48 * r6 - 24);
      fx += strength * x, fy += strength * y, fz += strength * z;
    }
  }
  if (i < n) velocity[i] += dt * (double4)(fx, fy, fz, 0);
}

kernel void drift(int n, double dt, global double4* position, global const double4* velocity) {
  const int i = get_global_id(0);
  if (i < n) position[i] += dt * velocity[i];
}
