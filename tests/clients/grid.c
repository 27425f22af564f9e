/* A Gaussian on a grid sums to its integral. */
#include <clstream/grid.h>
#include <math.h>
#include <stdio.h>

enum { edge = 20, points = edge * edge * edge };

int main(void) {
  static double grid[points];
  const int zero = 0;
  const int one = 1;
  const double unit = 1;
  const double radius = 4;
  const double origin[3] = {0};
  const clstream_grid_basis s = {1, 1, 1, 1, &zero, &zero, &one, &one, &zero, &unit, &unit};
  const clstream_grid_basis* const basis = &s;
  const clstream_grid_level level = {.period = {edge, edge, edge},
                                     .size = {edge, edge, edge},
                                     .step = {{0.25, 0, 0}, {0, 0.25, 0}, {0, 0, 0.25}},
                                     .inverse_step = {{4, 0, 0}, {0, 4, 0}, {0, 0, 4}}};
  const clstream_grid_system system = {1, origin, &zero, 1, &basis, 1, &zero, 1, &level};
  const clstream_grid_tasks task = {1, &zero, &zero, &zero, &zero, &zero, &zero, &zero, &zero, &zero, &radius, origin};
  double* const grids = grid;
  clstream_grid_list* list = NULL;
  if (clstream_grid_list_create(NULL, 0, &system, &task, &list) != CLSTREAM_OK ||
      clstream_grid_collocate(list, CLSTREAM_GRID_AB, &unit, 1, &grids) != CLSTREAM_OK) {
    puts(clstream_last_error());
    return 1;
  }
  clstream_grid_list_destroy(list);
  double sum = 0;
  for (int i = 0; i < points; ++i) sum += grid[i] / 64;
  return fabs(sum - pow(acos(0), 1.5)) < 1e-10 ? 0 : 1;
}
