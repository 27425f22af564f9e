// Molecular dynamics with the embedded-atom method, in a periodic cube. program.cpp defines the capitalised constants.
//
// The fourth element of a position holds the slope of that atom's embedding energy, so that one gather fetches all
// that a pair needs. Atom i's neighbours are row i of a matrix; LANES adjacent work-items read a row side by side.
#include <clstream/atomics.h>

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define GROUPED __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

// Geometry

static inline double square(double3 v) { return v.x * v.x + v.y * v.y + v.z * v.z; }

// From the nearest image of `from`. Adding and subtracting 1.5 * 2^52 rounds like rint, which is slow on PoCL.
static inline double3 separation(double4 to, double4 from) {
  const double3 direct = (to - from).xyz;
  return direct - EDGE * (direct * (1 / EDGE) + 0x1.8p52 - 0x1.8p52);
}

// Atoms are never wrapped back into the box, so this wraps their coordinates.
static inline int3 bin_of(double4 position) {
  const double3 in_edges = position.xyz * (1 / EDGE);
  return clamp(convert_int3((in_edges - floor(in_edges)) * BINS), 0, BINS - 1);
}

static inline int bin_index(int3 bin) {
  const int3 wrapped = (bin + BINS) % BINS;
  return (wrapped.z * BINS + wrapped.y) * BINS + wrapped.x;
}

// Neighbour lists. Both kernels count past their capacity, and report the need so that the host can grow and retry.

// A bin holds copies of its atoms' positions, with the atom's index as the fourth element.
kernel GROUPED void fill_bins(global const double4* positions, global double4* bins, global int* bin_sizes,
                              int bin_capacity, global int* needs) {
  const int atom = get_global_id(0);
  if (atom >= ATOMS) return;
  const int bin = bin_index(bin_of(positions[atom]));
  const int slot = atomic_inc(bin_sizes + bin);
  if (slot < bin_capacity) {
    bins[(long)bin * bin_capacity + slot] = (double4)(positions[atom].xyz, atom);
  } else {
    atomic_max(needs, slot + 1);
  }
}

kernel GROUPED void list_neighbours(global const double4* positions, global const double4* bins,
                                    global const int* bin_sizes, int bin_capacity, global int* rows,
                                    global int* row_sizes, int row_capacity, global int* needs) {
  const int atom = get_global_id(0);
  if (atom >= ATOMS) return;
  const double4 position = positions[atom];
  const int3 home = bin_of(position);
  global int* row = rows + (long)atom * row_capacity;
  int size = 0;
  for (int near = 0; near < 27; ++near) {
    const int bin = bin_index(home + (int3)(near % 3, near / 3 % 3, near / 9) - 1);
    const int candidates = min(bin_sizes[bin], bin_capacity);
    for (int slot = 0; slot < candidates; ++slot) {
      const double4 candidate = bins[(long)bin * bin_capacity + slot];
      const int other = (int)candidate.w;
      if (HALF_LISTS ? other <= atom : other == atom) continue;
      if (square(separation(position, candidate)) > (CUTOFF + SKIN) * (CUTOFF + SKIN)) continue;
      if (size < row_capacity) row[size] = other;
      ++size;
    }
  }
  row_sizes[atom] = size;
  if (size > row_capacity) atomic_max(needs + 1, size);
}

// Splines

typedef struct {
  int index;
  double t;
} Place;

// Beyond its table, a function keeps the value and the slope of the table's end.
static inline Place place_of(double steps, int cubic_count) {
  const double limited = steps < cubic_count ? steps : cubic_count;
  const int index = (int)limited < cubic_count ? (int)limited : cubic_count - 1;
  return (Place){index, limited - index};
}

static inline Place place_of_distance(double distance) {
  return place_of(distance * (1 / DISTANCE_STEP), DISTANCE_CUBICS);
}

static inline double value_at(global const double4* spline, Place place) {
  const double4 c = spline[place.index];
  return ((c.w * place.t + c.z) * place.t + c.y) * place.t + c.x;
}

// Per step of the table.
static inline double slope_at(global const double4* spline, Place place) {
  const double4 c = spline[place.index];
  return (3 * c.w * place.t + 2 * c.z) * place.t + c.y;
}

// Forces

typedef struct {
  double energy;
  double force_over_distance;
} Pair;

// `pair_spline` gives the pair energy times the distance.
static inline Pair interact(double distance_squared, double embedding_slopes, global const double4* density_spline,
                            global const double4* pair_spline) {
  const double distance = sqrt(distance_squared);
  const double inverse = 1 / distance;
  const Place place = place_of_distance(distance);
  const double energy = value_at(pair_spline, place) * inverse;
  const double slopes = embedding_slopes * slope_at(density_spline, place) + slope_at(pair_spline, place) * inverse;
  return (Pair){energy, (energy * inverse - slopes * (1 / DISTANCE_STEP)) * inverse};
}

// With full lists, only an atom's first lane adds to its sums.
static inline void add(global double* sum, double value) {
#if HALF_LISTS
  clstream_atomic_add_double(sum, value);
#else
  *sum += value;
#endif
}

static inline void add_force(global double* forces, int atom, double3 force) {
  add(forces + 4 * atom, force.x);
  add(forces + 4 * atom + 1, force.y);
  add(forces + 4 * atom + 2, force.z);
}

// The whole group must call this. The result is valid in each atom's first lane.
static inline double3 sum_over_lanes(double3 part, local double3* parts) {
#if LANES > 1
  const int item = get_local_id(0);
  parts[item] = part;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item % LANES == 0) {
    for (int lane = 1; lane < LANES; ++lane) part += parts[item + lane];
  }
#endif
  return part;
}

// Packs a lane's neighbours that are within the cutoff into its slots of `close_row`, and returns where they end.
// Which they are is too random for a CPU to predict, so no loop of a step branches on it.
static inline int keep_close(double4 position, global const double4* positions, global const int* row, int lane,
                             int size, global int* close_row) {
  int end = lane;
  for (int slot = lane; slot < size; slot += LANES) {
    const int other = row[slot];
    close_row[end] = other;
    end += LANES * (square(separation(position, positions[other])) < CUTOFF * CUTOFF);
  }
  return end;
}

kernel GROUPED void add_densities(global const double4* positions, global const int* rows, global const int* row_sizes,
                                  int row_capacity, global int* close_rows, global int* close_ends,
                                  global const double4* density_spline, global double* densities) {
  local double3 parts[GROUP_SIZE];
  const int atom = get_global_id(0) / LANES, lane = get_global_id(0) % LANES;
  const int size = atom < ATOMS ? row_sizes[atom] : 0;  // spare items stay for the barrier
  const long row = (long)min(atom, ATOMS - 1) * row_capacity;
  const double4 position = positions[min(atom, ATOMS - 1)];
  const int end = keep_close(position, positions, rows + row, lane, size, close_rows + row);
  double density = 0;
  for (int slot = lane; slot < end; slot += LANES) {
    const int other = close_rows[row + slot];
    const double distance = sqrt(square(separation(position, positions[other])));
    const double share = value_at(density_spline, place_of_distance(distance));
    density += share;
    if (HALF_LISTS) add(densities + other, share);
  }
  if (atom < ATOMS) close_ends[get_global_id(0)] = end;
  density = sum_over_lanes((double3)(density, 0, 0), parts).x;
  if (lane == 0 && atom < ATOMS) add(densities + atom, density);
}

// Also clears both sums for their next use, which saves two launches.
kernel GROUPED void embed(global double* densities, global const double4* embedding_spline, global double4* positions,
                          global double* embedding_energies, global double4* forces) {
  const int atom = get_global_id(0);
  if (atom >= ATOMS) return;
  const Place place = place_of(fmax(densities[atom], 0.0) * (1 / DENSITY_STEP), DENSITY_CUBICS);
  const double slope = slope_at(embedding_spline, place) * (1 / DENSITY_STEP);
  embedding_energies[atom] = value_at(embedding_spline, place) + slope * fdim(densities[atom], LAST_DENSITY);
  positions[atom].w = slope;
  densities[atom] = 0;
  forces[atom] = 0;
}

kernel GROUPED void add_forces(global const double4* positions, global const int* close_rows,
                               global const int* close_ends, int row_capacity, global const double4* density_spline,
                               global const double4* pair_spline, global double* forces) {
  local double3 parts[GROUP_SIZE];
  const int atom = get_global_id(0) / LANES, lane = get_global_id(0) % LANES;
  const int end = atom < ATOMS ? close_ends[get_global_id(0)] : 0;
  const double4 position = positions[min(atom, ATOMS - 1)];
  double3 force = 0;
  for (int slot = lane; slot < end; slot += LANES) {
    const int other = close_rows[(long)atom * row_capacity + slot];
    const double4 neighbour = positions[other];
    const double3 apart = separation(position, neighbour);
    const Pair pair = interact(square(apart), position.w + neighbour.w, density_spline, pair_spline);
    force += pair.force_over_distance * apart;
    if (HALF_LISTS) add_force(forces, other, -pair.force_over_distance * apart);
  }
  force = sum_over_lanes(force, parts);
  if (lane == 0 && atom < ATOMS) add_force(forces, atom, force);
}

// Each atom's share of the potential energy and of the virial, and its squared speed.
kernel GROUPED void measure(global const double4* positions, global const int* rows, global const int* row_sizes,
                            int row_capacity, global const double4* density_spline, global const double4* pair_spline,
                            global const double* embedding_energies, global const double4* velocities,
                            global double4* shares) {
  const int atom = get_global_id(0);
  if (atom >= ATOMS) return;
  double2 sums = 0;
  for (int slot = 0; slot < row_sizes[atom]; ++slot) {
    const double4 neighbour = positions[rows[(long)atom * row_capacity + slot]];
    const double distance_squared = square(separation(positions[atom], neighbour));
    if (distance_squared >= CUTOFF * CUTOFF) continue;
    const Pair pair = interact(distance_squared, positions[atom].w + neighbour.w, density_spline, pair_spline);
    sums += (double2)(pair.energy, pair.force_over_distance * distance_squared);
  }
  if (!HALF_LISTS) sums /= 2;
  shares[atom] = (double4)(embedding_energies[atom] + sums.x, sums.y, square(velocities[atom].xyz), 0);
}

// Velocity Verlet

kernel GROUPED void kick(global double4* velocities, global const double4* forces, double speed_per_force) {
  const int atom = get_global_id(0);
  if (atom < ATOMS) velocities[atom] += speed_per_force * forces[atom];
}

// No unlisted pair can be within the cutoff until an atom has moved half the skin. A step that is longer than the
// cutoff, or not a number, ends the run before it can be used as an index.
kernel GROUPED void drift(global double4* positions, global const double4* velocities, double time,
                          global const double4* listed_positions, global int* motion) {
  const int atom = get_global_id(0);
  if (atom >= ATOMS) return;
  const double4 move = time * velocities[atom];
  positions[atom] += move;
  if (square((positions[atom] - listed_positions[atom]).xyz) > SKIN * SKIN / 4) atomic_max(motion, MOTION_PAST_SKIN);
  if (!(square(move.xyz) < CUTOFF * CUTOFF)) atomic_max(motion, MOTION_UNSTABLE);
}
