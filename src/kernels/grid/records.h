// What the host lays out for the kernels. It is both C++ and OpenCL C.
//
// Kernels count in grid steps. A task is a polynomial times a Gaussian, on the points of a sphere. The polynomial's
// terms are ordered by degree, so that those of a lower degree come first.
#ifndef CLSTREAM_GRID_RECORDS_H
#define CLSTREAM_GRID_RECORDS_H
// NOLINTBEGIN(modernize-avoid-c-arrays)

#define TERMS_UP_TO(degree) (((degree) + 1) * ((degree) + 2) * ((degree) + 3) / 6)
#define TERMS_OF(degree) (((degree) + 1) * ((degree) + 2) / 2)
// The place of x^i y^j z^k among the terms of its degree, and among all.
#define TERM_YZ(j, k) (TERMS_OF((j) + (k)-1) + (k))
#define TERM(i, j, k) (TERMS_UP_TO((i) + (j) + (k)-1) + TERM_YZ(j, k))

// The points that a GPU's work-group owns while it collocates.
#define TILE_X 8
#define TILE_Y 4
#define TILE_Z 16
// The points of a CPU's vector, and the spare elements behind whatever it may run over.
#define VECTOR_POINTS 8

// How the Gaussian is found at a point.
#define METHOD_SEPARABLE 0  // as a product of one factor for each axis, in a cell with right angles
#define METHOD_SHEARED 1    // likewise, times the cross terms, which are a geometric series along a line of points
#define METHOD_DIRECT 2     // by an exponential of its own, which cannot overflow, and in upright coordinates

// In a sharp cell, a short distance is a difference of many steps, and its powers cancel. Upright coordinates are at
// right angles in any cell. For lines of points along the axis c, and with b the other one of y and z, they are
// x, b + xb * x and c + xc * x + bc * b. So only the last changes along a line.
typedef struct {
  double xb, xc, bc;
  double xx, bb;  // the squares of the first two's units
} Upright;

// What a polynomial counts in.
#define FRAME_STEPS 0
#define FRAME_UPRIGHT_Y 1  // for lines along y
#define FRAME_UPRIGHT_Z 2
#define FRAME_COUNT 3

typedef struct {
  double metric[3][3];         // the scalar products of the steps
  double steps_per_length[3];  // across the planes in which one index is constant
  long first_point;            // in the array of all levels
  long first_padded_point;     // in such an array with VECTOR_POINTS spare elements behind each plane
  int period[3], size[3], border[3];
  int is_skew;
  Upright upright[2];                  // for lines along y, and along z
  long first_conversion[FRAME_COUNT];  // see frames.hpp
} Level;

// Where a task lies.
typedef struct {
  double exponent, radius;
  double middle[3];  // of the Gaussian, from `anchor`
  double origin[3];  // of the polynomial, from `anchor`
  int anchor[3];     // the stored point just below the middle
  unsigned short level;
  unsigned char mask;
  unsigned char is_stepped;  // the sphere is counted in whole steps from the eight points around its middle
} Sphere;

// A sphere whose middle may lie anywhere up to a step above the anchor. Every tile looks at many of these, so they are
// small, and lie in the order of the runs.
typedef struct __attribute__((aligned(16))) {
  int anchor[3];
  float radius;
} Bound;

// What a task is the product of. The narrower primitive comes first, and the polynomial is about its atom, since that
// is the nearer one to the points that matter.
typedef struct {
  double separation[3];  // from the first atom to the second
  int primitive[2], atom[2];
  int block, stride[2];
  int is_swapped;  // the first is the caller's b
} Pair;

// A primitive has Cartesian functions, and each of those has shares in the functions of the basis.
typedef struct {
  double exponent;
  int first_cartesian, end_cartesian;
} Primitive;

typedef struct {
  int power[3];
  int first_share, end_share;
} Cartesian;

typedef struct {
  double coefficient;
  long function;
} Share;

// Changes to a Cartesian function's power along one axis.
#define CHANGE_NONE 0
#define CHANGE_LOWER 1    // from differentiating the power: it is lowered, and multiplies
#define CHANGE_STEEPEN 2  // from differentiating the Gaussian: the power is raised, and -2 * exponent multiplies
#define CHANGE_RAISE 3

typedef struct {
  short kind, axis;
} Change;

// A function of two primitives is a sum of such products of changed ones.
typedef struct {
  double weight;
  Change changes[2][2];  // of a and of b, in order
} Product;

// Tasks that lie close together and have one level and mask, and the tiles that they may reach.
typedef struct {
  long first_tile;  // counted through all runs
  int first_task;   // in sorted order; the next run's ends it
  int corner[3], tiles[3];
  unsigned short level, mask;
} Run;

// See sums.h. A double holds the sum of 2^20 such words exactly.
#define SUM_WORD_BITS 33

typedef struct {
  double scale;  // a power of two, which brings the addends below 2^SUM_WORD_BITS
  long size;
  int largest_exponent;  // of the finite addends so far, as a double stores it
  int unused[3];
} SumsHead;

// NOLINTEND(modernize-avoid-c-arrays)
#endif
