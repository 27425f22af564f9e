// Adds polynomials times Gaussians to the grids. A work-group owns a tile of points, a line along z in each item's
// registers, while it visits the tasks of a run. So a point costs one atomic add for a whole run.
// Launch: groups of TEAM items, of which each takes every get_num_groups(0)-th tile of the runs.
// Data:   the polynomials are in the order of the runs' tasks. runs[end_run] ends the last run.

#define CHUNK 4  // points of a line that are skipped together

// A sphere that may reach the tile, and its polynomial's place.
typedef struct {
  Sphere sphere;
  long task;
} Visitor;

INLINE global const Run* run_of_tile(global const Run* runs, int first, int end, long tile) {
  while (end - first > 1) {
    const int middle = first + (end - first) / 2;
    if (runs[middle].first_tile <= tile) {
      first = middle;
    } else {
      end = middle;
    }
  }
  return runs + first;
}

INLINE int3 corner_of_tile(global const Run* run, long tile) {
  const uint index = tile - run->first_tile, row = index / run->tiles[X];
  return (int3)(run->corner[X] + index % run->tiles[X] * TILE_X, run->corner[Y] + row % run->tiles[Y] * TILE_Y,
                run->corner[Z] + row / run->tiles[Y] * TILE_Z);
}

// False only if a plane separates the two. It is put through the tile's point that would be the nearest at right
// angles.
INLINE bool may_reach(global const Level* level, Bound bound, int3 corner) {
  const int first[3] = {corner.x, corner.y, corner.z}, size[3] = {TILE_X, TILE_Y, TILE_Z};
  double low[3], high[3], nearest[3];
  UNROLLED(i, 3) {
    const int from_anchor = first[i] - bound.anchor[i];
    low[i] = from_anchor - 1;
    high[i] = from_anchor + size[i] - 1;
    nearest[i] = clamp(0.0, low[i], high[i]);
  }
  double gap = 0, normal_squared = 0;
  UNROLLED(i, 3) {
    double normal = 0;
    UNROLLED(j, 3)
      if (METHOD != METHOD_SEPARABLE || i == j) normal += level->metric[i][j] * nearest[j];
    gap += normal * (normal > 0 ? low[i] : high[i]);
    normal_squared += normal * nearest[i];
  }
  return gap <= 0 || gap * gap <= 1.000001 * bound.radius * bound.radius * normal_squared;
}

// Returns a place among the visitors. The roll counts them or, where their order must not depend on timing, has a bit
// for each.
INLINE int enrol(volatile local uint* roll) {
  if (!REPRODUCIBLE) return atomic_inc(roll);
  atomic_or(roll, 1u << get_local_id(0));
  return get_local_id(0);
}

// Intel's compiler would make a whole Visitor in private memory first.
INLINE void seat(local Visitor* visitor, global const Sphere* sphere, long task) {
  visitor->sphere = *sphere;
  visitor->task = task;
}

// The items share out the tile's coordinates: first those along z, then x, then y.
#define FIRST_X TILE_Z
#define FIRST_Y (TILE_Z + TILE_X)
#define BLANK TEAM  // an entry of zeros

typedef struct {
  int axis, point;
  double metric;
} Coordinate;

INLINE Coordinate own_coordinate(global const Level* level, int3 corner) {
  const int item = get_local_id(0), axis = item < FIRST_X ? Z : item < FIRST_Y ? X : Y;
  const int point = item + (axis == Z ? corner.z : axis == X ? corner.x - FIRST_X : corner.y - FIRST_Y);
  return (Coordinate){axis, point, level->metric[axis][axis]};
}

// The coordinate as the polynomial counts it, and the Gaussian's factor.
INLINE double2 tabulated(Coordinate own, local const Sphere* sphere) {
  const double point = own.point - sphere->anchor[own.axis];
  return (double2)(point - sphere->origin[own.axis],
                   axis_factor(sphere->exponent * own.metric, point - sphere->middle[own.axis]));
}

// The polynomial's coefficient of z^k on the line through x and y.
INLINE double coefficient_on_line(global const double* restrict terms, int degree, int k, double x, double y) {
  double in_y = 0;
  EACH_POWER(below_y, degree - k) {
    const int j = degree - k - below_y;
    double in_x = terms[TERM(below_y, j, k)];
    EACH_POWER(below_x, below_y - 1) in_x = in_x * x + terms[TERM(below_y - 1 - below_x, j, k)];
    in_y = below_y == 0 ? in_x : in_y * y + in_x;
  }
  return in_y;
}

// Adds a task to this item's line, which starts at `start`, and returns which of its points that has touched.
INLINE uint visit(const Lines* lines, const Sphere* sphere, global const double* restrict terms, int degree, int3 start,
                  local const double2* table, double* sums) {
  const double x = start.x - sphere->anchor[X], y = start.y - sphere->anchor[Y];
  const int z = start.z - sphere->anchor[Z];
  const Distance distance = distance_of(lines, sphere, x, y);
  const Extent on_line = points_of_line(lines, sphere, x, y, distance);
  const uint points = bits_from(on_line.first - z, on_line.last + 1 - z, TILE_Z);
  if (points == 0) return 0;
  const double2 at_x = table[FIRST_X + get_local_id(0) % TILE_X], at_y = table[FIRST_Y + get_local_id(0) / TILE_X];
  const Line line = line_through(lines, at_x.s0, at_y.s0);
  double in_z[DEGREE + 1];
  EACH_POWER(k, degree) {
    in_z[k] = coefficient_on_line(terms, degree, k, line.x, line.b);
    if (METHOD == METHOD_SEPARABLE) in_z[k] *= at_x.s1 * at_y.s1;
  }
  const double ratio = gaussian_ratio(sphere, distance);
  double across = METHOD == METHOD_SHEARED ? gaussian_across(lines, sphere, distance, z) : 1;
  UNROLLED(chunk, TILE_Z / CHUNK) {
    if (METHOD != METHOD_SHEARED && (points >> chunk * CHUNK) % (1 << CHUNK) == 0) continue;
    UNROLLED(in_chunk, CHUNK) {
      const int i = chunk * CHUNK + in_chunk;
      const bool is_inside = points >> i & 1;
      // A choice of addresses is cheaper than one of doubles.
      const double2 at_z = table[is_inside || METHOD != METHOD_SEPARABLE ? i : BLANK];
      double value = in_z[degree];
      EACH_POWER(below, degree - 1) value = value * along_line(line, at_z.s0) + in_z[degree - 1 - below];
      if (METHOD == METHOD_DIRECT) across = gaussian_across(lines, sphere, distance, z + i);
      if (is_inside || METHOD == METHOD_SEPARABLE) sums[i] += value * (at_z.s1 * across);
      across *= ratio;
    }
  }
  return points;
}

INLINE void add_line(global const Level* level, int mask, int3 start, uint points, const double* sums,
                     global double* grids) {
  if (points == 0) return;
  const int x = stored_index(level, mask, X, start.x), y = stored_index(level, mask, Y, start.y);
  if (x < 0 || y < 0) return;
  const long line = level->first_point + y * level->size[X] + x;
  const int plane = level->size[X] * level->size[Y], period = level->period[Z];
  const Extent kept = unmasked(level, mask, Z);
  int z = wrapped(start.z, period);
  UNROLLED(i, TILE_Z) {
    if (points >> i & 1 && z >= kept.first && z <= kept.last) add_to_sum(grids, line + z * plane, sums[i]);
    z = z + 1 == period ? 0 : z + 1;
  }
}

kernel MANY_REGISTERS __attribute__((reqd_work_group_size(TEAM, 1, 1))) void grid_collocate(
    global const void* restrict levels, global const void* restrict spheres, global const int* restrict order,
    global const void* restrict bounds, global const void* restrict all_runs, int first_run, int end_run, int degree,
    global const double* restrict terms, global double* restrict grids) {
  local Visitor visitors[TEAM];
  local uint roll;
  local double2 table[TEAM + 1];
  global const Run* runs = all_runs;
  const int item = get_local_id(0), first_task = runs[first_run].first_task;
  degree = DEGREE_GIVEN(degree);
  if (item == 0) table[BLANK] = 0;
  for (long tile = runs[first_run].first_tile + get_group_id(0); tile < runs[end_run].first_tile;
       tile += get_num_groups(0)) {
    global const Run* run = run_of_tile(runs, first_run, end_run, tile);
    global const Level* level = (global const Level*)levels + run->level;
    const int3 corner = corner_of_tile(run, tile), start = corner + (int3)(item % TILE_X, item / TILE_X, 0);
    const Lines lines = lines_along(level, Z);
    const Coordinate own = own_coordinate(level, corner);
    double sums[TILE_Z] = {0};
    uint touched = 0;
    for (int first = run->first_task, end = run[1].first_task; first < end; first += TEAM) {
      if (item == 0) roll = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (first + item < end && may_reach(level, ((global const Bound*)bounds)[first + item], corner))
        seat(visitors + enrol(&roll), (global const Sphere*)spheres + order[first + item], first + item - first_task);
      barrier(CLK_LOCAL_MEM_FENCE);
      uint waiting = roll;
      const int count = REPRODUCIBLE ? popcount(waiting) : waiting;
      for (int turn = 0; turn < count; ++turn, waiting &= waiting - 1) {
        const int i = REPRODUCIBLE ? popcount(waiting ^ (waiting - 1)) - 1 : turn;
        table[item] = tabulated(own, &visitors[i].sphere);
        barrier(CLK_LOCAL_MEM_FENCE);
        const Sphere sphere = visitors[i].sphere;
        touched |= visit(&lines, &sphere, terms + visitors[i].task * TERMS_UP_TO(degree), degree, start, table, sums);
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    add_line(level, run->mask, start, touched, sums, grids);
  }
}
