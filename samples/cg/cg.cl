// q = -A p, for a sparse matrix with WIDTH entries in every row, stored column by column with 1-based indices.
// Launch: a work-item for each row.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define WIDTH 7

// `pq` holds p and then q.
kernel void apply(int n, global const int* restrict columns, global const double* restrict values, global double* pq) {
  const long row = get_global_id(0);
  if (row >= n) return;
  double product = 0;
#pragma unroll
  for (long entry = 0; entry < WIDTH; ++entry) product += values[entry * n + row] * pq[columns[entry * n + row] - 1];
  pq[n + row] = -product;
}
