/* libclstream-grid: products of Gaussian basis functions on real-space grids. The rules of clstream.h hold, and
 * docs/grid.md has the formulas.
 *
 * A task is the product of two primitive Gaussians, a and b, on those points of one grid that lie within its radius.
 * Collocation sums the tasks onto the grids, weighted by the blocks of a density matrix. Integration is the reverse: it
 * sums a potential over each task's points, into the blocks of a matrix.
 *
 * All arrays are in host memory, pinned or not, and are done with when a call returns. A list never changes, so any
 * number of threads may use it at once. A call that fails for lack of memory, or in the driver, may leave its results
 * undefined. */
#ifndef CLSTREAM_GRID_H
#define CLSTREAM_GRID_H

#include <clstream/clstream.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clstream_grid_list clstream_grid_list;

/* The basis of a kind of atom, in sets of functions that are contracted from the same primitives.
 *
 * Let N(l) = (l + 1)(l + 2)(l + 3) / 6. The Cartesian function x^i y^j z^k of primitive p, with l = i + j + k, has the
 * column p N(max_l) + N(l - 1) + (j + k)(j + k + 1) / 2 + k of `contraction`, where p counts from 0. */
typedef struct clstream_grid_basis {
  int set_count, function_count, max_columns, max_primitives;
  const int *min_l, *max_l;                      /* by set, from 0 to 8 */
  const int *primitive_counts, *function_counts; /* by set */
  const int* first_functions;                    /* by set */
  const double* contraction;                     /* [function_count][max_columns] */
  const double* exponents;                       /* [set_count][max_primitives] */
} clstream_grid_basis;

/* A periodic grid, or the part of it that this process holds. Point q lies at the sum of q[i] step[i], and is stored at
 * (q - shift) mod period, with x fastest, if that is below `size`. A level has fewer than 2^31 points.
 * Its steps may meet at any angles, and are from 1e-12 to 1e12 long. */
typedef struct clstream_grid_level {
  int period[3], size[3], shift[3];
  int border[3];                         /* how many points a task's mask takes from an end */
  double step[3][3], inverse_step[3][3]; /* NOLINT(modernize-avoid-c-arrays): this is C */
} clstream_grid_level;

typedef struct clstream_grid_system {
  int atom_count;
  const double* positions; /* [atom_count][3] */
  const int* kinds;        /* by atom */
  int kind_count;
  const clstream_grid_basis* const* bases; /* by kind */
  /* A block has an element for each pair of functions on two atoms, and those of the atom with the lower index run
   * fastest. On one atom, a's do. */
  int block_count;
  const int* block_offsets; /* in elements, always from 0 */
  int level_count;
  const clstream_grid_level* levels;
} clstream_grid_system;

/* Each array has an entry for each task, in any order. */
typedef struct clstream_grid_tasks {
  int count;
  const int* level;
  const int *atom_a, *atom_b, *set_a, *set_b, *primitive_a, *primitive_b;
  const int* mask; /* bit 2i leaves out the border at the low end of axis i, and bit 2i + 1 that at the high end */
  const int* block;
  const double* radius;     /* at most 4,096 steps; a task whose radius is below half a step counts for nothing */
  const double* separation; /* [count][3], from a's atom to b's, which may be a periodic image */
} clstream_grid_tasks;

enum {
  CLSTREAM_GRID_ONE_BASED = 1,   /* kinds, first functions and the tasks' indices count from 1 */
  CLSTREAM_GRID_ORTHORHOMBIC = 2 /* each step lies along its axis, and unmasked tasks have CP2K's stepped spheres */
};

/* What is collocated, with CP2K's numbers. Add the axis i, from 0 to 2, where there is one, and 10 i + j for two. */
enum {
  CLSTREAM_GRID_AB = 100,        /* a b */
  CLSTREAM_GRID_DADB = 200,      /* grad a . grad b / 2 */
  CLSTREAM_GRID_ADB_DAB = 301,   /* a d_i b - b d_i a */
  CLSTREAM_GRID_ARDB_DARB = 411, /* (r - B)_j (a d_i b - b d_i a) */
  CLSTREAM_GRID_D_AB = 501,      /* d_i (a b) */
  CLSTREAM_GRID_DI = 601,        /* d_i a d_i b */
  CLSTREAM_GRID_DIDK = 701,      /* d_i d_k a d_i d_k b, where k = (i + 1) mod 3 */
  CLSTREAM_GRID_DIDI = 801,      /* d_i d_i a d_i d_i b */
  CLSTREAM_GRID_DAB = 901,       /* -b d_i a */
  CLSTREAM_GRID_ADB = 904,       /* -a d_i b */
  CLSTREAM_GRID_CORE = 1001      /* 2 alpha (r - A)_i a b */
};

/* `flags` is 0 or a sum of CLSTREAM_GRID_ONE_BASED and CLSTREAM_GRID_ORTHORHOMBIC. With no tasks their arrays may be
 * null, and no device is needed. */
clstream_status clstream_grid_list_create(clstream_device* device, int flags, const clstream_grid_system* system,
                                          const clstream_grid_tasks* tasks, clstream_grid_list** out_list);
/* Null succeeds. */
clstream_status clstream_grid_list_destroy(clstream_grid_list* list);

/* Overwrites each level's grid. `density` holds the blocks, in `elements` elements. The first call for each degree of
 * polynomial compiles and tests kernels. */
clstream_status clstream_grid_collocate(const clstream_grid_list* list, int func, const double* density,
                                        size_t elements, double* const* out_grids);
/* Overwrites all `elements` of `out_blocks` with the sums of the potential times `func`, with no volume element.
 * The forces ([atom_count][3]) and the virial ([3][3]) may be null. Only they need `density`, and a `func` of
 * CLSTREAM_GRID_AB or CLSTREAM_GRID_DADB. */
clstream_status clstream_grid_integrate(const clstream_grid_list* list, int func, const double* const* grids,
                                        const double* density, size_t elements, double* out_blocks, double* out_forces,
                                        double* out_virial);

#ifdef __cplusplus
}
#endif

#endif
