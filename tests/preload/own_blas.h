/* A BLAS with one product, N by N in double. Defines: INTEGER; FORTRAN and CBLAS, 0 or 1, for its interfaces. With
 * both, the first calls the second. */

void dgemm_(const char* op_a, const char* op_b, const INTEGER* m, const INTEGER* n, const INTEGER* k,
            const double* alpha, const double* a, const INTEGER* lda, const double* b, const INTEGER* ldb,
            const double* beta, double* c, const INTEGER* ldc);
void cblas_dgemm(int layout, int op_a, int op_b, INTEGER m, INTEGER n, INTEGER k, double alpha, const double* a,
                 INTEGER lda, const double* b, INTEGER ldb, double beta, double* c, INTEGER ldc);

/* Of the latest call. */
extern const INTEGER* seen_m;
extern int seen_layout;
