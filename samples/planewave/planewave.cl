// The kernels of one plane-wave step, besides the FFT and the GEMM.
// Defines: PAIRS, the projector pairs of an atom, and GROUP, which is no less.
// Data:    complex numbers are double2. `waves` holds the density's G-vectors, and `atoms` the positions, in x, y, z.
//          Q of projector pair p is q[g + p * wave_count]; values per pair and atom are at [p + atom * PAIRS].
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

double2 product(double2 a, double2 b) { return (double2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// exp(-i G.R), which moves a function from the origin to the atom.
double2 structure_factor(double4 wave, double4 atom) {
  const double angle = dot(wave.xyz, atom.xyz);
  return (double2)(cos(angle), -sin(angle));
}

// Launch: points x bands work-items.
kernel void apply_potential(int points, global const double2* potential, global double2* grids) {
  const size_t r = get_global_id(0);
  if (r >= (size_t)points) return;
  // The transforms there and back are not normalised.
  grids[r + get_global_id(1) * points] *= potential[r].x / points;
}

// density(G) += sum over atoms and pairs of occupation Q(G) exp(-i G.R).
// Launch: one work-item per G-vector.
kernel void addusdens(int wave_count, int atom_count, global const double4* waves, global const double4* atoms,
                      global const double2* q, global const double* occupations, global double2* density) {
  const size_t g = get_global_id(0);
  if (g >= (size_t)wave_count) return;
  double2 sum = 0;
  for (int atom = 0; atom < atom_count; ++atom) {
    double2 charge = 0;
    for (int p = 0; p < PAIRS; ++p) charge += occupations[p + atom * PAIRS] * q[g + (size_t)p * wave_count];
    sum += product(charge, structure_factor(waves[g], atoms[atom]));
  }
  density[g] += sum;
}

// Sums conj(Q(G) exp(-i G.R)) V(G) over each work-group's slice of the G-vectors, for all pairs of one atom.
// Launch: (slices * GROUP) x atoms work-items.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void newd_slices(int wave_count, global const double4* waves,
                                                                           global const double4* atoms,
                                                                           global const double2* q,
                                                                           global const double2* potential,
                                                                           global double* slices) {
  local double sums[PAIRS][GROUP];
  const size_t item = get_local_id(0);
  const size_t atom = get_global_id(1);
  for (int p = 0; p < PAIRS; ++p) sums[p][item] = 0;
  for (size_t g = get_global_id(0); g < (size_t)wave_count; g += get_global_size(0)) {
    const double2 seen_from_atom = product(potential[g], structure_factor(-waves[g], atoms[atom]));
    for (int p = 0; p < PAIRS; ++p) sums[p][item] += dot(q[g + (size_t)p * wave_count], seen_from_atom);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item >= PAIRS) return;
  double sum = 0;
  for (int i = 0; i < GROUP; ++i) sum += sums[item][i];
  slices[(item + atom * PAIRS) * get_num_groups(0) + get_group_id(0)] = sum;
}

// d is the integral of V times each pair's Q at each atom. Unlike atomic adds, this sums in the same order every time.
// Launch: exactly one work-item per pair and atom.
kernel void newd_total(int slice_count, double volume, global const double* slices, global double* d) {
  const size_t i = get_global_id(0);
  double sum = 0;
  for (int slice = 0; slice < slice_count; ++slice) sum += slices[i * slice_count + slice];
  d[i] = volume * sum;
}
