// What the dense kernels and their host code must read alike.
#ifndef CLSTREAM_DENSE_RECORDS_H
#define CLSTREAM_DENSE_RECORDS_H

// The work-items of a group in one dimension.
#define DENSE_GROUP 64
// The side of the square of work-items that takes a small triangle.
#define DENSE_SQUARE 16
// The reflectors that are gathered before the rest of the matrix is updated. Twice as many fit a group.
#define DENSE_PANEL 32

// Where an element of a copy comes from. A mirrored one is the conjugate of that across the diagonal.
enum Pick { PICK_NOTHING, PICK_ZERO, PICK_ONE, PICK_SAME, PICK_REAL_PART, PICK_MIRRORED };

struct Picks {
  int below, diagonal, above;
};

// How one triangle is solved for. Steps count elements, and may be negative.
struct Substitution {
  long row_step, column_step;    // of the triangle, which is a lower one if it is read by these
  long unknown_step, side_step;  // within a right-hand side, and from one to the next
  int order, sides, is_conjugate, is_unit;
};

// One eigenvector of a merge, which joins the columns from `begin` to `end` that were parted at `middle`.
// The merge's slots before `kept_end` take part in its secular equation, by rising poles. The others are deflated.
struct Slot {
  double pole, weight;
  double coupling;      // the rho of diag(poles) + rho weights weights^T
  double cosine, sine;  // of the rotation with `partner` that has deflated it
  int column, partner;  // of the parts' eigenvectors; there is no partner if it is negative
  int begin, middle, end, kept_end;
};

// What the next merge must know of an eigenvector.
struct Ends {
  double value, first, last;
};

#endif
