#include "own_blas.h"

const INTEGER* seen_m;
int seen_layout;

#if !CBLAS
#define cblas_dgemm multiply
static
#endif
    void
    cblas_dgemm(int layout, int op_a, int op_b, INTEGER m, INTEGER n, INTEGER k, double alpha, const double* a,
                INTEGER lda, const double* b, INTEGER ldb, double beta, double* c, INTEGER ldc) {
  const int by_rows = (seen_layout = layout) == 101;
  for (INTEGER at = 0; at < m * n && op_a == 111 && op_b == 111; ++at) {
    const INTEGER i = at % m;
    const INTEGER j = at / m;
    double* const sum = by_rows ? &c[i * ldc + j] : &c[i + j * ldc];
    *sum *= beta;
    for (INTEGER l = 0; l < k; ++l)
      *sum += alpha * (by_rows ? a[i * lda + l] * b[l * ldb + j] : a[i + l * lda] * b[l + j * ldb]);
  }
}

#if FORTRAN
void dgemm_(const char* op_a, const char* op_b, const INTEGER* m, const INTEGER* n, const INTEGER* k,
            const double* alpha, const double* a, const INTEGER* lda, const double* b, const INTEGER* ldb,
            const double* beta, double* c, const INTEGER* ldc) {
  seen_m = m;
  cblas_dgemm(102, *op_a == 'N' ? 111 : 0, *op_b == 'N' ? 111 : 0, *m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c,
              *ldc);
}
#endif
