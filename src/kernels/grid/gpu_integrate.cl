// Sums the potential times the Gaussian times each monomial over a task's points. A work-group owns the task, and its
// items run along y side by side, so that they read neighbouring points.
// Launch: a group of TEAM items for each task, from order[first] on.

#define TEAM_X 8
#define TEAM_Z (TEAM / TEAM_X)
#define WINDOW 64  // rows or planes of a table
#define BURST 8    // rows whose loads are in flight together
#define YZ_TERMS TERMS_OF(DEGREE)
// An item takes a line together with its mirror image in z, so that the two share the loads from the rows' table. Only
// at right angles do they cover about the same rows.
#define SIDES (METHOD == METHOD_SEPARABLE ? 2 : 1)

INLINE int windows_in(Extent all) { return CEIL_DIV(all.last - all.first + 1, WINDOW); }
INLINE Extent window_of(Extent all, int number) {
  return (Extent){all.first + number * WINDOW, min(all.first + (number + 1) * WINDOW - 1, all.last)};
}

// What all lines share about a stretch of y.
typedef struct {
  double moments[WINDOW][(DEGREE + 2) / 2 * 2];  // the Gaussian's factor times the powers, padded for wide loads
  int offsets[WINDOW];                           // in a plane, or negative if the row is left out
} __attribute__((aligned(16))) Rows;

INLINE void tabulate_rows(global const Level* level, const Sphere* sphere, int degree, Extent window,
                          local Rows* rows) {
  ROLLED(int row = get_local_id(0); row < min(window.last - window.first + BURST, WINDOW); row += TEAM) {
    const int y = window.first + row;
    double moment = axis_factor(sphere->exponent * level->metric[Y][Y], y - sphere->middle[Y]);
    EACH_POWER(j, degree) {
      rows->moments[row][j] = moment;
      moment *= y - sphere->origin[Y];
    }
    const int index = y <= window.last ? stored_index(level, sphere->mask, Y, sphere->anchor[Y] + y) : -1;
    rows->offsets[row] = index < 0 ? -1 : index * level->size[X];
  }
}

// The same about a stretch of z.
typedef struct {
  double factors[WINDOW];
  int offsets[WINDOW];  // in a level, or negative if the plane is left out
} Planes;

INLINE void tabulate_planes(global const Level* level, const Sphere* sphere, Extent window, local Planes* planes) {
  ROLLED(int plane = get_local_id(0); plane <= window.last - window.first; plane += TEAM) {
    const int z = window.first + plane, index = stored_index(level, sphere->mask, Z, sphere->anchor[Z] + z);
    planes->factors[plane] = axis_factor(sphere->exponent * level->metric[Z][Z], z - sphere->middle[Z]);
    planes->offsets[plane] = index < 0 ? -1 : index * level->size[Y] * level->size[X];
  }
}

// In upright coordinates each line has powers of its own, so no table holds them.
INLINE void add_powers(int degree, double value, double y, double* in_y) {
  EACH_POWER(j, degree) {
    in_y[j] += value;
    value *= y;
  }
}

// What a window has of a line.
typedef struct {
  Extent rows;                     // of its points, counted from the window's first
  global const double* potential;  // of its point in the grid's row 0
  Line line;
  Distance distance;
  double factor;  // the Gaussian's in x and z, which counts only with METHOD_SEPARABLE
} Stretch;

INLINE Extent rows_of(Extent on_line, Extent window, bool is_left_out) {
  const Extent rows = {max(on_line.first, window.first) - window.first, min(on_line.last, window.last) - window.first};
  return is_left_out || rows.first > rows.last ? (Extent){WINDOW, -1} : rows;
}

INLINE void load_burst(const Stretch* stretch, local const Rows* rows, int burst, double* values) {
  const uint inside = bits_from(stretch->rows.first - burst, stretch->rows.last + 1 - burst, BURST);
  UNROLLED(i, BURST) {
    const int offset = rows->offsets[burst + i];
    values[i] = (inside >> i & 1) && offset >= 0 ? stretch->potential[offset] : 0;
  }
}

// From the sums for y^j on a line to those for y^j z^k.
INLINE void add_z_moments(int degree, const Stretch* stretch, const double* in_y, double* sums) {
  double factor = METHOD == METHOD_SEPARABLE ? stretch->factor : 1;
  EACH_POWER(k, degree) {
    EACH_POWER(j, degree - k) sums[TERM_YZ(j, k)] += in_y[j] * factor;
    factor *= stretch->line.b;
  }
}

// Adds SIDES of them to the sums for y^j z^k.
INLINE void add_stretches(const Lines* lines, const Sphere* sphere, int degree, const Stretch* sides, Extent window,
                          local const Rows* rows, double* sums) {
  const int first = min(sides[0].rows.first, sides[SIDES - 1].rows.first),
            last = max(sides[0].rows.last, sides[SIDES - 1].rows.last);
  if (first > last) return;
  const int first_burst = first / BURST * BURST;
  const Distance distance = sides[0].distance;
  const double ratio = gaussian_ratio(sphere, distance);
  double across = METHOD == METHOD_SHEARED ? gaussian_across(lines, sphere, distance, window.first + first_burst) : 1;
  double in_y[SIDES][DEGREE + 1];
  UNROLLED(side, SIDES)
    EACH_POWER(j, degree) in_y[side][j] = 0;
  // All items count through all rows, which keeps their loads together.
  ROLLED(int burst = 0; burst <= window.last - window.first; burst += BURST) {
    if (burst < first_burst || burst > last) continue;
    double values[SIDES][BURST];
    UNROLLED(side, SIDES) load_burst(sides + side, rows, burst, values[side]);
    UNROLLED(i, BURST) {
      if (METHOD == METHOD_DIRECT) {
        const int y = window.first + burst + i;
        add_powers(degree, values[0][i] * gaussian_across(lines, sphere, distance, y),
                   along_line(sides[0].line, y - sphere->origin[Y]), in_y[0]);
        continue;
      }
      UNROLLED(side, SIDES)
        EACH_POWER(j, degree) in_y[side][j] += values[side][i] * across * rows->moments[burst + i][j];
      across *= ratio;
    }
  }
  UNROLLED(side, SIDES) add_z_moments(degree, sides + side, in_y[side], sums);
}

// Adds up all items' sums for one y^j z^k, with the powers of x. The first item is at `first_x`.
INLINE void add_x_moments(int degree, int yz_term, double first_x, double origin, local const double* sums,
                          global double* moments) {
  int yz_degree = 0;
  while (TERMS_OF(yz_degree) <= yz_term) ++yz_degree;
  const int k = yz_term - TERMS_OF(yz_degree - 1);
  double in_x[DEGREE + 1];
  EACH_POWER(i, degree) in_x[i] = 0;
  ROLLED(int item = 0; item < TEAM_X; ++item) {
    double value = sums[item];
    UNROLLED(plane, TEAM_Z - 1) value += sums[item + (plane + 1) * TEAM_X];
    EACH_POWER(i, degree) {
      in_x[i] += value;
      value *= first_x + item - origin;
    }
  }
  EACH_POWER(i, degree - yz_degree) moments[TERM(i, yz_degree - k, k)] += in_x[i];
}

// The items trade places: each gives all its sums, and gets one of them from all.
typedef double Exchange[YZ_TERMS < TEAM ? YZ_TERMS : TEAM][TEAM + 1];

#if METHOD == METHOD_DIRECT
#define EACH_ROUND(first, count) for (int first = 0; first < (count); first += TEAM)
#else
#define EACH_ROUND(first, count) _Pragma("unroll") for (int first = 0; first < YZ_TERMS; first += TEAM)
#endif

// Adds what lies in those windows, and at TEAM_X values of x, to each item's sums.
INLINE void add_slice(global const Level* level, const Lines* lines, const Sphere* sphere, int degree, int first_x,
                      Extent ys, Extent zs, local const Rows* rows, local const Planes* planes,
                      global const double* restrict grids, double* sums) {
  const int item = get_local_id(0), x = first_x + item % TEAM_X;
  const int x_index = stored_index(level, sphere->mask, X, sphere->anchor[X] + x);
  const double in_x = axis_factor(sphere->exponent * lines->xx, x - sphere->middle[X]);
  const int top = zs.last - zs.first;
  if (x_index < 0) return;
  ROLLED(int near = item / TEAM_X; near <= top / SIDES; near += TEAM_Z) {
    Stretch sides[SIDES];
    Extent on_line;
    UNROLLED(side, SIDES) {
      const int plane = side == 0 ? near : top - near, z = zs.first + plane, offset = planes->offsets[plane];
      const Distance distance = distance_of(lines, sphere, x, z);
      // A stepped sphere is symmetric about 1/2.
      const bool is_like_first = side > 0 && is_stepped(sphere) && zs.first + zs.last == 1;
      if (!is_like_first) on_line = points_of_line(lines, sphere, x, z, distance);
      sides[side] = (Stretch){rows_of(on_line, ys, offset < 0 || (side > 0 && plane == near)),
                              grids + level->first_point + offset + x_index,
                              line_through(lines, x - sphere->origin[X], z - sphere->origin[Z]), distance,
                              in_x * planes->factors[plane]};
    }
    add_stretches(lines, sphere, degree, sides, ys, rows, sums);
  }
}

kernel MANY_REGISTERS __attribute__((reqd_work_group_size(TEAM, 1, 1))) void grid_integrate(
    global const void* restrict levels, global const void* restrict spheres, global const int* restrict order,
    int first, int degree, global const double* restrict grids, global double* restrict terms) {
  local Rows rows;
  local Planes planes;
  local Exchange exchange;
  const int item = get_local_id(0);
  const Sphere sphere = ((global const Sphere*)spheres)[order[first + get_group_id(0)]];
  global const Level* level = (global const Level*)levels + sphere.level;
  const Lines lines = lines_along(level, Y);
  const Extent xs = extent_of(level, &sphere, X), ys = extent_of(level, &sphere, Y), zs = extent_of(level, &sphere, Z);
  degree = DEGREE_GIVEN(degree);
  global double* moments = terms + get_group_id(0) * TERMS_UP_TO(degree);
  ROLLED(int term = item; term < TERMS_UP_TO(degree); term += TEAM) moments[term] = 0;
  const int windows_in_y = windows_in(ys), windows = windows_in_y * windows_in(zs);
  for (int window = 0; window < windows; ++window) {
    const Extent in_y = window_of(ys, window % windows_in_y), in_z = window_of(zs, window / windows_in_y);
    tabulate_rows(level, &sphere, degree, in_y, &rows);
    tabulate_planes(level, &sphere, in_z, &planes);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int first_x = xs.first; first_x <= xs.last; first_x += TEAM_X) {
      double sums[YZ_TERMS];
      EACH_POWER(k, degree)
        EACH_POWER(j, degree - k) sums[TERM_YZ(j, k)] = 0;
      add_slice(level, &lines, &sphere, degree, first_x, in_y, in_z, &rows, &planes, grids, sums);
      EACH_ROUND(first_term, TERMS_OF(degree)) {
        UNROLLED(i, TEAM)
          if (first_term + i < TERMS_OF(degree)) exchange[i][item] = sums[first_term + i];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (first_term + item < TERMS_OF(degree))
          add_x_moments(degree, first_term + item, first_x, sphere.origin[X], exchange[item], moments);
        barrier(CLK_LOCAL_MEM_FENCE);
      }
    }
  }
}
