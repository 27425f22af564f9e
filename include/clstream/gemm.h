/* libclstream-gemm: C = alpha op(A) op(B) + beta C, by the rules of BLAS and of clstream.h.
 *
 * Matrices are column-major. op(A) is m x k, op(B) is k x n and C is m x n. An op is 'N', 'T' or 'C' (the conjugate
 * transpose), in either case. With beta = 0 the contents of C are not read, and with alpha = 0 neither are A and B.
 * Nothing outside the m x n part of C is written, which must have no element in common with A or B. On the device, a
 * call that fails for lack of memory, or in the driver, leaves that part undefined. */
#ifndef CLSTREAM_GEMM_H
#define CLSTREAM_GEMM_H

#include <clstream/clstream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* On device pointers, asynchronously. After a failure of the driver, C may be partly updated. */
clstream_status clstream_gemm(clstream_stream* stream, clstream_type type, char op_a, char op_b, int m, int n, int k,
                              clstream_scalar alpha, const void* a, int lda, const void* b, int ldb,
                              clstream_scalar beta, void* c, int ldc);

/* C = alpha op(A) op(A)^H + beta C in the lower ('L') or upper ('U') triangle of the n x n matrix C, whose other one is
 * not touched. op(A) is n x k. It is BLAS's herk, whose diagonal comes out real, or for the real types its syrk. */
clstream_status clstream_herk(clstream_stream* stream, clstream_type type, char triangle, char op, int n, int k,
                              double alpha, const void* a, int lda, double beta, void* c, int ldc);

/* On host arrays, which need not be pinned. The default device and the system's BLAS share the work (see
 * CLSTREAM_GEMM_SPLIT), and C is done when the call returns. If the device fails, the BLAS does the rest. */
clstream_status clstream_gemm_host(clstream_type type, char op_a, char op_b, int m, int n, int k, clstream_scalar alpha,
                                   const void* a, int lda, const void* b, int ldb, clstream_scalar beta, void* c,
                                   int ldc);

#ifdef __cplusplus
}
#endif

#endif
