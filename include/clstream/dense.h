/* libclstream-dense: Cholesky, triangular solves and eigenvectors on device memory, by the rules of LAPACK and of
 * clstream.h.
 *
 * The type is CLSTREAM_DOUBLE, for which Hermitian means symmetric, or CLSTREAM_COMPLEX_DOUBLE. Matrices are
 * column-major, and aligned to their elements. Letters may have either case. Of a Hermitian or triangular matrix only
 * the lower ('L') or upper ('U') triangle is touched, and of a Hermitian diagonal only the real parts are read.
 *
 * Each call waits for its stream and for its own work, since it tells what it has found: CLSTREAM_INVALID_ARGUMENT also
 * means that an input or a result holds a NaN or an infinity, or that a matrix is not positive definite. After such
 * an input nothing has been written. After any other failure, what the call writes is undefined. What it writes must
 * have no element in common with its other arguments. */
#ifndef CLSTREAM_DENSE_H
#define CLSTREAM_DENSE_H

#include <clstream/clstream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Replaces a positive definite A by its Cholesky factor: A = L L^H, or U^H U. `out_minor` may be null. It gets the
 * order of the first leading minor that is not positive definite, or else 0. */
clstream_status clstream_potrf(clstream_stream* stream, clstream_type type, char triangle, int n, void* a, int lda,
                               int* out_minor);

/* Replaces such a factor by the same triangle of the inverse of the matrix that it is the factor of. */
clstream_status clstream_potri(clstream_stream* stream, clstream_type type, char triangle, int n, void* a, int lda);

/* Replaces the m x n matrix B by alpha op(A)^-1 B if the side is 'L', or by alpha B op(A)^-1 if it is 'R'. A is
 * triangular. The op is 'N', 'T' or 'C'. If `diagonal` is 'U' and not 'N', the diagonal counts as 1, and is not read.
 */
clstream_status clstream_trsm(clstream_stream* stream, clstream_type type, char side, char triangle, char op,
                              char diagonal, int m, int n, clstream_scalar alpha, const void* a, int lda, void* b,
                              int ldb);

/* The same with op(A) in place of its inverse. */
clstream_status clstream_trmm(clstream_stream* stream, clstream_type type, char side, char triangle, char op,
                              char diagonal, int m, int n, clstream_scalar alpha, const void* a, int lda, void* b,
                              int ldb);

/* C = alpha A B + beta C if the side is 'L', or alpha B A + beta C if it is 'R'. A is Hermitian; B and C are m x n. */
clstream_status clstream_hemm(clstream_stream* stream, clstream_type type, char side, char triangle, int m, int n,
                              clstream_scalar alpha, const void* a, int lda, const void* b, int ldb,
                              clstream_scalar beta, void* c, int ldc);

/* All n eigenvalues of a Hermitian A, rising, in device memory, and orthonormal eigenvectors as the columns of
 * `vectors`. That may be null, or be A itself, with the same leading dimension. Otherwise A stays as it is.
 * As in LAPACK, each vector's first element is real for a lower triangle, and its last for an upper one. */
clstream_status clstream_heev(clstream_stream* stream, clstream_type type, char triangle, int n, const void* a, int lda,
                              double* values, void* vectors, int ldv);

/* The same for A x = value B x, with vectors that are orthonormal under B. B is positive definite, and is replaced by
 * its factor as in clstream_potrf. */
clstream_status clstream_hegv(clstream_stream* stream, clstream_type type, char triangle, int n, const void* a, int lda,
                              void* b, int ldb, double* values, void* vectors, int ldv, int* out_minor);

#ifdef __cplusplus
}
#endif

#endif
