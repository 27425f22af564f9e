// Conjugate gradients on a sparse matrix in CSR form, with 1-based indices. No scalar ever visits the host:
// iteration i finds r.r in rr[i], adds p.Ap into pq[i] and the next r.r into rr[i + 1]. Both arrays start as 0.
// Launch: any number of work-groups; each item takes every so-manyth row.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#include <clstream/atomics.h>

#define GROUP 256
#define GROUPED kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define EACH_ROW(row) for (int row = get_global_id(0); row < n; row += get_global_size(0))

void add_over_group(global double* total, double value, local double* sums) {
  const int item = get_local_id(0);
  sums[item] = value;
  for (int distance = GROUP / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < distance) sums[item] += sums[item + distance];
  }
  if (item == 0) clstream_atomic_add_double(total, sums[0]);
}

// Once the residual is exactly 0 there is nothing left to divide.
double ratio(double top, double bottom) { return bottom != 0 ? top / bottom : 0; }

// x = 0 and p = r, which holds the right-hand side.
GROUPED void start(int n, global double* x, global const double* r, global double* p, global double* rr) {
  local double sums[GROUP];
  double sum = 0;
  EACH_ROW(row) {
    x[row] = 0;
    p[row] = r[row];
    sum += r[row] * r[row];
  }
  add_over_group(rr, sum, sums);
}

// q = A p
GROUPED void apply(int n, int i, global const int* restrict starts, global const int* restrict columns,
                   global const double* restrict values, global const double* restrict p, global double* restrict q,
                   global double* pq) {
  local double sums[GROUP];
  double sum = 0;
  EACH_ROW(row) {
    double product = 0;
    for (int at = starts[row] - 1, end = starts[row + 1] - 1; at < end; ++at)
      product += values[at] * p[columns[at] - 1];
    q[row] = product;
    sum += p[row] * product;
  }
  add_over_group(pq + i, sum, sums);
}

GROUPED void descend(int n, int i, global double* restrict x, global double* restrict r,
                     global const double* restrict p, global const double* restrict q, global const double* pq,
                     global double* rr) {
  local double sums[GROUP];
  const double alpha = ratio(rr[i], pq[i]);
  double sum = 0;
  EACH_ROW(row) {
    const double residual = r[row] - alpha * q[row];
    x[row] += alpha * p[row];
    r[row] = residual;
    sum += residual * residual;
  }
  add_over_group(rr + i + 1, sum, sums);
}

GROUPED void turn(int n, int i, global const double* restrict r, global double* restrict p, global const double* rr) {
  const double beta = ratio(rr[i + 1], rr[i]);
  EACH_ROW(row) p[row] = r[row] + beta * p[row];
}
