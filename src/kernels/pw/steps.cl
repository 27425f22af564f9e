// The steps between PW's transforms.
// Launch: a work-item for each element from `first` to `end`, or more.
// Data:   a half spectrum has nx / 2 + 1 points along x. `entries` tells for each point of a whole one which entry of
//         the map leads there, or is -1. Entries from `wave_count` on stand for conjugates.

static inline double2 conjugate(double2 value) { return (double2)(value.x, -value.y); }
static inline uint negated(uint i, uint n) { return i == 0 ? 0 : n - i; }
static inline uint mirror_of_row(uint row, uint ny, uint nz) {
  return negated(row % ny, ny) + ny * negated(row / ny, nz);
}

kernel void pw_widen(uint first, uint end, global const double* real, global double2* widened) {
  const uint i = first + get_global_id(0);
  if (i < end) widened[i] = (double2)(real[i], 0);
}

kernel void pw_real_parts(uint first, uint end, global const double2* values, global double* real) {
  const uint i = first + get_global_id(0);
  if (i < end) real[i] = values[i].x;
}

// Before a transform of planes of nx by ny points, of which only the real part is wanted. A plane has four items, for
// the points that may be their own mirror images. Their imaginary parts would cancel only to rounding, if finite.
kernel void pw_make_own_mirrors_real(uint first, uint end, uint nx, uint ny, global double2* spectrum) {
  const uint i = first + get_global_id(0), twice_x = i % 2 * nx, twice_y = i / 2 % 2 * ny;
  if (i < end && twice_x % 2 == 0 && twice_y % 2 == 0) spectrum[(i / 4 * ny + twice_y / 2) * nx + twice_x / 2].y = 0;
}

// Of two entries with one point, the later counts.
kernel void pw_invert_map(uint first, uint end, global const int* map, global int* entries) {
  const uint i = first + get_global_id(0);
  if (i < end) atomic_max(entries + map[i], (int)i);
}

kernel void pw_gather(uint first, uint end, global const int* map, double scale, global const double2* spectrum,
                      global double2* waves) {
  const uint g = first + get_global_id(0);
  if (g < end) waves[g] = scale * spectrum[map[g]];
}

kernel void pw_gather_half(uint first, uint end, global const int* map, double scale, uint nx, uint ny, uint nz,
                           global const double2* spectrum, global double2* waves) {
  const uint g = first + get_global_id(0), width = nx / 2 + 1;
  if (g >= end) return;
  const uint x = map[g] % nx, row = map[g] / nx;
  const double2 value = spectrum[x < width ? row * width + x : mirror_of_row(row, ny, nz) * width + nx - x];
  waves[g] = scale * (x < width ? value : conjugate(value));
}

static inline double2 scattered(int entry, int wave_count, global const double2* waves) {
  if (entry < 0) return (double2)0;
  return entry < wave_count ? waves[entry] : conjugate(waves[entry - wave_count]);
}

kernel void pw_scatter(uint first, uint end, global const int* entries, int wave_count, double scale,
                       global const double2* waves, global double2* spectrum) {
  const uint i = first + get_global_id(0);
  if (i < end) spectrum[i] = scale * scattered(entries[i], wave_count, waves);
}

// The real part of a transform is the transform of the spectrum's Hermitian part.
kernel void pw_scatter_half(uint first, uint end, global const int* entries, int wave_count, double scale, uint nx,
                            uint ny, uint nz, global const double2* waves, global double2* spectrum) {
  const uint i = first + get_global_id(0), width = nx / 2 + 1;
  if (i >= end) return;
  const uint x = i % width, row = i / width;
  const uint point = row * nx + x, mirror = mirror_of_row(row, ny, nz) * nx + negated(x, nx);
  const double2 own = scattered(entries[point], wave_count, waves);
  const double2 of_mirror = scattered(entries[mirror], wave_count, waves);
  spectrum[i] = point == mirror ? (double2)(scale * own.x, 0) : scale / 2 * (own + conjugate(of_mirror));
}
