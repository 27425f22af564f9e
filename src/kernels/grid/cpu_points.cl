// Collocates and integrates on a CPU. A work-item sweeps a task with vectors that lie along x and move along y.
// To collocate without atomics, each piece of the work owns some planes of a copy of the grids.
// Launch: a few groups of one item for each core. They draw their work from `drawn`, which starts at 0.
// Data:   the tasks are order[first] to order[first + count - 1], and their terms are in that order.

#define WINDOW 64           // points of a table
#define TASKS_IN_A_TURN 32  // neighbours, whose points share the cache
#define PLANES_IN_A_BAND 4

typedef double8 __attribute__((aligned(8))) unaligned_lanes;
#define LANE_NUMBERS ((lanes)(0, 1, 2, 3, 4, 5, 6, 7))

INLINE double sum_of(lanes v) {
  const double4 four = v.lo + v.hi;
  const double2 two = four.lo + four.hi;
  return two.lo + two.hi;
}

INLINE double largest(lanes v) {
  const double4 four = v.lo > v.hi ? v.lo : v.hi;
  const double2 two = four.lo > four.hi ? four.lo : four.hi;
  return two.lo > two.hi ? two.lo : two.hi;
}

// Grids, or a part of a copy of them.
typedef struct {
  global double* points;
  bool is_copy;  // to be added to
  int owner, owners;
} Target;

// A stretch of points along y or z.
typedef struct {
  double moments[DEGREE + 1][WINDOW];  // the Gaussian's factor times the powers
  double points[WINDOW];
  long offsets[WINDOW];  // negative if the point is left out
  int first, count;
} Table;

INLINE void tabulate(global const Level* level, const Sphere* sphere, int degree, int axis, int first, int last,
                     long pitch, Table* table) {
  table->first = first;
  table->count = min(last - first + 1, WINDOW);
  // In a skew cell, the planes' factors are part of gaussian_across.
  const bool has_factor = METHOD == METHOD_SEPARABLE || axis == Y;
  for (int i = 0; i < table->count; i += VECTOR_POINTS) {
    const lanes points = LANE_NUMBERS + (double)(first + i);
    lanes moment = 1;
    if (has_factor) moment = axis_factor(sphere->exponent * level->metric[axis][axis], points - sphere->middle[axis]);
    *(unaligned_lanes*)&table->points[i] = points;
    EACH_POWER(power, degree) {
      *(unaligned_lanes*)&table->moments[power][i] = moment;
      moment *= points - sphere->origin[axis];
    }
  }
  const Extent kept = unmasked(level, sphere->mask, axis);
  const int period = level->period[axis];
  for (int i = 0, index = wrapped(sphere->anchor[axis] + first, period); i < table->count; ++i) {
    table->offsets[i] = index >= kept.first && index <= kept.last ? index * pitch : -1;
    index = index + 1 == period ? 0 : index + 1;
  }
}

// In upright coordinates each lane has powers of its own, which take the place of a table's moments.
typedef lanes Powers[DEGREE + 1];

INLINE void find_powers(lanes coordinate, int degree, Powers powers) {
  if (METHOD != METHOD_DIRECT) return;
  lanes power = 1;
  EACH_POWER(i, degree) {
    powers[i] = power;
    power *= coordinate;
  }
}

INLINE lanes moment_of(const Table* table, int point, const Powers powers, int power) {
  return METHOD == METHOD_DIRECT ? powers[power] : (lanes)table->moments[power][point];
}

// Returns whether any plane is left.
INLINE bool keep_own_planes(const Target* target, long pitch, Table* planes) {
  bool any = target->owners == 1;
  for (int i = 0; target->owners > 1 && i < planes->count; ++i) {
    if (planes->offsets[i] / pitch / PLANES_IN_A_BAND % target->owners != target->owner) planes->offsets[i] = -1;
    any |= planes->offsets[i] >= 0;
  }
  return any;
}

// The points that a vector meets in one plane.
typedef struct {
  Chord chord;
  int plane, first_row, last_row;
} Strip;

// Found for all planes ahead of the sweep, whose branches would otherwise wait for each root.
INLINE int find_strips(const Lines* lines, const Sphere* sphere, lanes x, int width, const Table* rows,
                       const Table* planes, Strip* strips) {
  int count = 0;
  for (int plane = 0; plane < planes->count; ++plane) {
    const lanes z = planes->points[plane];
    Chord chord = chord_of(lines, sphere, x, z, distance_of(lines, sphere, x, z));
    chord.low = LANE_NUMBERS < (double)width ? chord.low : (lanes)FAR_AWAY;
    chord.high = LANE_NUMBERS < (double)width ? chord.high : (lanes)-FAR_AWAY;
    // Truncation and rounding can only add a row, in which no lane then has a point.
    const int last = (int)(largest(chord.high) - rows->first);
    const int first = rows->count - 1 - (int)(largest(-chord.low) + (rows->first + rows->count - 1));
    const Strip strip = {chord, plane, first > 0 ? first : 0, last < rows->count ? last : rows->count - 1};
    strips[count] = strip;
    count += strip.first_row <= strip.last_row && planes->offsets[plane] >= 0;
  }
  return count;
}

// Adds the polynomial `in_y` to a strip of a copy, or adds the strip's moments to `in_y`.
INLINE void sweep_strip(const Lines* lines, const Sphere* sphere, int degree, lanes x, lanes z, const Strip* strip,
                        const Table* rows, global double* start, bool adds, lanes* in_y) {
  const Distance distance = distance_of(lines, sphere, x, z);
  const Chord chord = strip->chord;
  const lanes ratio = gaussian_ratio(sphere, distance);
  const Line line = line_through(lines, x - sphere->origin[X], z - sphere->origin[Z]);
  lanes across = 1;
  if (METHOD == METHOD_SHEARED) across = gaussian_across(lines, sphere, distance, rows->points[strip->first_row]);
  ROLLED(int row = strip->first_row, last = strip->last_row; row <= last; ++row, across *= ratio) {
    if (rows->offsets[row] < 0) continue;
    const double y = rows->points[row];
    const long8 inside = (chord.low <= y) & (chord.high >= y);
    global unaligned_lanes* points = (global unaligned_lanes*)(start + rows->offsets[row]);
    if (METHOD == METHOD_DIRECT) across = gaussian_across(lines, sphere, distance, y);
    Powers of_y;
    find_powers(along_line(line, y - sphere->origin[Y]), degree, of_y);
    if (adds) {
      lanes value = in_y[0] * moment_of(rows, row, of_y, 0);
      EACH_POWER(j, degree - 1) value += in_y[j + 1] * moment_of(rows, row, of_y, j + 1);
      *points += inside ? value * across : (lanes)0;
    } else {
      const lanes value = inside ? *points * across : (lanes)0;
      EACH_POWER(j, degree) in_y[j] += value * moment_of(rows, row, of_y, j);
    }
  }
}

// Sweeps `width` points from `first_x` on through the rows and planes, and adds `terms` to them, or them to `terms`.
INLINE void sweep_slab(const Lines* lines, const Sphere* sphere, int degree, int first_x, int width, const Table* rows,
                       const Table* planes, global double* start, bool adds, global double* terms) {
  const lanes x = LANE_NUMBERS + (double)first_x;
  lanes x_moments[DEGREE + 1], in_yz[TERMS_OF(DEGREE)];
  x_moments[0] = METHOD == METHOD_SEPARABLE ? axis_factor(sphere->exponent * lines->xx, x - sphere->middle[X]) : 1;
  EACH_POWER(i, degree - 1) x_moments[i + 1] = x_moments[i] * (x - sphere->origin[X]);
  EACH_POWER(k, degree)
    EACH_POWER(j, degree - k) {
      lanes sum = 0;
      if (adds) ROLLED(int i = 0; i <= degree - j - k; ++i) sum += terms[TERM(i, j, k)] * x_moments[i];
      in_yz[TERM_YZ(j, k)] = sum;
    }
  Strip strips[WINDOW];
  const int strip_count = find_strips(lines, sphere, x, width, rows, planes, strips);
  for (const Strip* strip = strips; strip < strips + strip_count; ++strip) {
    const int plane = strip->plane;
    Powers of_z;
    find_powers(line_through(lines, x - sphere->origin[X], planes->points[plane] - sphere->origin[Z]).b, degree, of_z);
    lanes in_y[DEGREE + 1];
    EACH_POWER(j, degree) {
      in_y[j] = 0;
      if (adds)
        EACH_POWER(k, degree - j) in_y[j] += in_yz[TERM_YZ(j, k)] * moment_of(planes, plane, of_z, k);
    }
    sweep_strip(lines, sphere, degree, x, planes->points[plane], strip, rows, start + planes->offsets[plane], adds,
                in_y);
    if (adds) continue;
    EACH_POWER(j, degree)
      EACH_POWER(k, degree - j) in_yz[TERM_YZ(j, k)] += in_y[j] * moment_of(planes, plane, of_z, k);
  }
  if (adds) return;
  EACH_POWER(k, degree)
    EACH_POWER(j, degree - k) {
      ROLLED(int i = 0; i <= degree - j - k; ++i) terms[TERM(i, j, k)] += sum_of(in_yz[TERM_YZ(j, k)] * x_moments[i]);
    }
}

INLINE void sweep(global const Level* levels, const Sphere sphere, int degree, const Target* target,
                  global double* terms) {
  global const Level* level = levels + sphere.level;
  const Lines lines = lines_along(level, Y);
  const Extent xs = extent_of(level, &sphere, X), ys = extent_of(level, &sphere, Y), zs = extent_of(level, &sphere, Z);
  const Extent kept = unmasked(level, sphere.mask, X);
  const long pitch = (long)level->size[X] * level->size[Y] + (target->is_copy ? VECTOR_POINTS : 0);
  global double* grid = target->points + (target->is_copy ? level->first_padded_point : level->first_point);
  Table rows, planes;
  for (int z = zs.first; z <= zs.last; z += WINDOW) {
    tabulate(level, &sphere, degree, Z, z, zs.last, pitch, &planes);
    if (!keep_own_planes(target, pitch, &planes)) continue;
    for (int y = ys.first; y <= ys.last; y += WINDOW) {
      tabulate(level, &sphere, degree, Y, y, ys.last, level->size[X], &rows);
      // A vector ends early where the row wraps around or is masked.
      for (int x = xs.first, width; x <= xs.last; x += width) {
        const int index = wrapped(sphere.anchor[X] + x, level->period[X]);
        const bool is_kept = index >= kept.first && index <= kept.last;
        width = is_kept ? min(kept.last - index + 1, VECTOR_POINTS) : 1;
        if (is_kept)
          sweep_slab(&lines, &sphere, degree, x, width, &rows, &planes, grid + index, target->is_copy, terms);
      }
    }
  }
}

// The turns of tasks go round the copies, and each copy's bands of planes go round its `owners`.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void grid_collocate(
    global const void* levels, global const void* spheres, global const int* order, int first, int count, int degree,
    global double* terms, global double* copies, long copy_size, int copy_count, int owners, global int* drawn) {
  degree = DEGREE_GIVEN(degree);
  for (int piece; (piece = atomic_inc(drawn)) < copy_count * owners;) {
    const int copy = piece % copy_count;
    const Target target = {copies + copy * copy_size, true, piece / copy_count, owners};
    for (int turn = copy * TASKS_IN_A_TURN; turn < count; turn += copy_count * TASKS_IN_A_TURN) {
      for (int i = turn; i < min(turn + TASKS_IN_A_TURN, count); ++i) {
        sweep(levels, ((global const Sphere*)spheres)[order[first + i]], degree, &target,
              terms + (long)i * TERMS_UP_TO(degree));
      }
    }
  }
}

// `grids` is followed by VECTOR_POINTS spare elements.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void grid_integrate(global const void* levels,
                                                                          global const void* spheres,
                                                                          global const int* order, int first, int count,
                                                                          int degree, global double* grids,
                                                                          global double* terms, global int* drawn) {
  degree = DEGREE_GIVEN(degree);
  const Target target = {grids, false, 0, 1};
  for (int turn; (turn = atomic_add(drawn, TASKS_IN_A_TURN)) < count;) {
    for (int i = turn; i < min(turn + TASKS_IN_A_TURN, count); ++i) {
      global double* moments = terms + (long)i * TERMS_UP_TO(degree);
      for (int term = 0; term < TERMS_UP_TO(degree); ++term) moments[term] = 0;
      sweep(levels, ((global const Sphere*)spheres)[order[first + i]], degree, &target, moments);
    }
  }
}
