// C = alpha op(A) op(B) + beta C for any type, in two passes.
// The first packs op(A) and op(B) into panels of reals, padded with zeros, in the order in which the second reads them.
// So the second knows no transposes, leading dimensions or edges. Nor does it know complex numbers: an element of A is
// packed as the block (re, -im; im, re) and one of B as the column (re; im), whose real product is the complex one.
// Defines: those of the tile, which precedes this file; COMPONENTS (2 for complex numbers, else 1);
//          TEAMS_M, TEAMS_N  the teams of a work-group, as a grid over C
//          STAGES            steps whose loads are in flight at once
// Data:    A panel is PART_M rows of A or PART_N columns of B, in `steps` steps of depth 4.
//          Up to STAGES steps past the last panel are read, and ignored.

#define BAND 12  // rows of work-groups that move across C together, so that their panels stay in the cache

INLINE long place_of(int line, int depth, int part, int steps) {
  return ((long)(line / part) * steps + depth / 4) * part * 4 + place_in_step(line % part, depth % 4, part);
}

// Launch: over the padded matrix as it is stored, with its rows in dimension 0.
INLINE real2 own_element(global const real* from, long ld, int rows, int columns, int conjugate) {
  const int row = get_global_id(0), column = get_global_id(1);
  if (row >= rows || column >= columns) return 0;
  global const real* element = from + (column * ld + row) * COMPONENTS;
  return (real2)(element[0], COMPONENTS == 1 ? 0 : conjugate ? -element[1] : element[1]);
}

#define PACK_PARAMETERS                                                                                            \
  global real *restrict to, long to_offset, global const real *restrict from, long from_offset, long ld, int rows, \
      int columns, int transposed, int conjugate, int padded_lines, int steps

kernel void pack_a(PACK_PARAMETERS) {
  const int line = get_global_id(transposed) * COMPONENTS, depth = get_global_id(!transposed) * COMPONENTS;
  if (line >= padded_lines || depth >= 4 * steps) return;
  const real2 value = own_element(from + from_offset, ld, rows, columns, conjugate);
  to[to_offset + place_of(line, depth, PART_M, steps)] = value.x;
  if (COMPONENTS == 1) return;
  to[to_offset + place_of(line + 1, depth, PART_M, steps)] = value.y;
  to[to_offset + place_of(line, depth + 1, PART_M, steps)] = -value.y;
  to[to_offset + place_of(line + 1, depth + 1, PART_M, steps)] = value.x;
}

kernel void pack_b(PACK_PARAMETERS) {
  const int line = get_global_id(!transposed), depth = get_global_id(transposed) * COMPONENTS;
  if (line >= padded_lines || depth >= 4 * steps) return;
  const real2 value = own_element(from + from_offset, ld, rows, columns, conjugate);
  to[to_offset + place_of(line, depth, PART_N, steps)] = value.x;
  if (COMPONENTS == 2) to[to_offset + place_of(line, depth + 1, PART_N, steps)] = value.y;
}

// A pair is two real rows: two elements, or one complex one. A real factor must keep an infinity in its component.
INLINE real2 scaled(real2 pair, real2 factor) {
  if (COMPONENTS == 1 || factor.y == 0) return factor.x * pair;
  return (real2)(factor.x * pair.x - factor.y * pair.y, factor.x * pair.y + factor.y * pair.x);
}

// Matches Triangle in problem.hpp.
typedef struct {
  int side, diagonal;
} Triangle;

// Above 0 inside the triangle, and 0 on its diagonal or if there is none. Rows count reals.
INLINE int depth_in(Triangle triangle, int row, int column) {
  return triangle.side * (row / COMPONENTS + triangle.diagonal - column);
}

// Which reals of a pair belong to C.
typedef struct {
  bool first, second;
  bool is_real;  // on the diagonal of a Hermitian C
} Wanted;

INLINE Wanted wanted_at(int y, int x, int rows, Triangle triangle) {
  const Wanted wanted = {depth_in(triangle, y, x) >= 0, y + 1 < rows && depth_in(triangle, y + 1, x) >= 0,
                         COMPONENTS == 2 && triangle.side != 0 && depth_in(triangle, y, x) == 0};
  return wanted;
}

INLINE real2 load_pair(global const real* from, Wanted wanted) {
  return (real2)(wanted.first ? from[0] : 0, wanted.second ? from[1] : 0);
}

INLINE void update_pair(global real* c, Wanted wanted, real2 pair, real2 beta) {
  if (beta.x != 0 || beta.y != 0) pair += scaled(load_pair(c, wanted), beta);
  if (wanted.first) c[0] = pair.x;
  if (wanted.second) c[1] = wanted.is_real ? 0 : pair.y;
}

INLINE Sums multiply_panels(global const real* a, global const real* b, int steps, int lane, local Exchange* exchange) {
  Sums sums = {0};
  Step stages[STAGES];
  UNROLLED(s, STAGES - 1) stages[s] = load_step(a + s * 4 * PART_M, b + s * 4 * PART_N, lane);
  for (int step = 0; step < steps; step += STAGES, a += STAGES * 4 * PART_M, b += STAGES * 4 * PART_N) {
    UNROLLED(s, STAGES) {
      const int ahead = s + STAGES - 1;
      stages[ahead % STAGES] = load_step(a + ahead * 4 * PART_M, b + ahead * 4 * PART_N, lane);
      multiply_step(&sums, stages[s], exchange);
    }
  }
  return sums;
}

// Launch: a work-group for each piece of C in dimension 0, and for each slab in dimension 1. A slab is `slab_steps` of
//         the depth, a multiple of STAGES, and has a C of its own, which follows the previous one.
// Data:   `rows` and `ldc` count reals.
kernel TILE_ATTRIBUTES __attribute__((reqd_work_group_size(LANES * TEAMS_M * TEAMS_N, 1, 1))) void multiply(
    global const real* restrict a, long a_offset, global const real* restrict b, long b_offset, global real* c,
    long c_offset, long ldc, int rows, int columns, int slab_steps, real2 alpha, real2 beta, Triangle triangle) {
  const int groups_m = CEIL_DIV(rows, PART_M * TEAMS_M), groups_n = CEIL_DIV(columns, PART_N * TEAMS_N);
  const int band = get_group_id(0) / (BAND * groups_n) * BAND, in_band = get_group_id(0) % (BAND * groups_n);
  const int band_height = min(BAND, groups_m - band);
  const int team = get_local_id(0) / LANES, lane = get_local_id(0) % LANES;
  const int row = ((band + in_band % band_height) * TEAMS_M + team % TEAMS_M) * PART_M;
  const int column = (in_band / band_height * TEAMS_N + team / TEAMS_M) * PART_N;
  const bool is_outside =
      max(depth_in(triangle, row + PART_M - 1, column), depth_in(triangle, row, column + PART_N - 1)) < 0;
  // A team beyond the edge has to stay for a stand-in's barriers. It multiplies the first panels, and stores nothing.
  const bool is_idle = row >= rows || column >= columns || is_outside;
  if (is_idle && !STAND_IN) return;
  local Exchange exchanges[TEAMS_M * TEAMS_N];
  const long slab = get_group_id(1), depth = 4L * slab_steps * get_num_groups(1), start = 4 * slab_steps * slab;
  a += a_offset + (is_idle ? 0 : row) * depth + start * PART_M;
  b += b_offset + (is_idle ? 0 : column) * depth + start * PART_N;
  const Sums sums = multiply_panels(a, b, slab_steps, lane, exchanges + team);
  UNROLLED(j, TILE_N)
    UNROLLED(i, TILE_M / 2) {
      const int y = row + row_of_pair(i, lane), x = column + column_of(j, lane);
      if (y >= rows || x >= columns) continue;
      const real2 pair = (real2)(sums.of[j][2 * i], sums.of[j][2 * i + 1]);
      update_pair(c + c_offset + (slab * columns + x) * ldc + y, wanted_at(y, x, rows, triangle), scaled(pair, alpha),
                  beta);
    }
}

// C = beta C + the sum of `count` unpadded slabs, which may be none.
// Launch: a work-item for each pair in dimension 0, and for each column in dimension 1.
kernel void add_slabs(global const real* slabs, long slabs_offset, int count, global real* c, long c_offset, long ldc,
                      int rows, int columns, real2 beta, Triangle triangle) {
  const long y = 2 * get_global_id(0), x = get_global_id(1);
  if (y >= rows || x >= columns) return;
  const Wanted wanted = wanted_at(y, x, rows, triangle);
  real2 sum = 0;
  for (long slab = 0; slab < count; ++slab) {
    sum += load_pair(slabs + slabs_offset + (slab * columns + x) * rows + y, wanted);
  }
  update_pair(c + c_offset + x * ldc + y, wanted, sum, beta);
}
