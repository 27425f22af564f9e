// pq = [1; -A] r + beta pq, for a sparse matrix A with WIDTH entries in every row, stored column by column with 1-based
// indices. So p gets its next direction, and q stays -A p. beta is *top / *bottom.
// Launch: a work-item for each row.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define WIDTH 7

kernel void apply(int n, global const int* restrict columns, global const double* restrict values,
                  global const double* restrict r, long r_offset, global const double* top, global const double* bottom,
                  global double* restrict pq) {
  const long row = get_global_id(0);
  if (row >= n) return;
  r += r_offset;
  const double beta = *top != 0 ? *top / *bottom : 0;
  double product = 0;
#pragma unroll
  for (long entry = 0; entry < WIDTH; ++entry) product += values[entry * n + row] * r[columns[entry * n + row] - 1];
  pq[row] = beta * pq[row] + r[row];
  pq[n + row] = beta * pq[n + row] - product;
}
