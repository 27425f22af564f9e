/* Operations on vectors in device memory, in libclstream and by the rules of clstream.h. They are asynchronous.
 *
 * A vector is `count` elements of the call's type, a positive stride of elements apart. A vector that is written
 * either is the other one, with the same stride, or has no element in common with it. */
#ifndef CLSTREAM_VECTOR_H
#define CLSTREAM_VECTOR_H

#include <clstream/clstream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* value * (*times) / (*over), with no overflow or underflow on the way, even if the factor itself is beyond the range
 * of the type. The two are elements in device memory, outside the vector that is written, and are read in stream order.
 * So a solver's loop needs no wait. Null stands for 1. If *times is 0, so is the factor.
 *
 * Make the two with clstream_factor_element, since a bare pointer can only be taken to have the vectors' type, and a
 * norm is real. This normalises a complex vector:
 *
 *   clstream_vector_norm(stream, CLSTREAM_COMPLEX_DOUBLE, count, y, 1, norm);
 *   clstream_factor by_norm = {{1, 0}, NULL, clstream_factor_element(norm, CLSTREAM_DOUBLE)};
 *   clstream_vector_scale(stream, CLSTREAM_COMPLEX_DOUBLE, count, by_norm, y, 1); */
typedef struct clstream_factor {
  clstream_scalar value;
  const void* times;
  const void* over;
} clstream_factor;

/* A pointer that knows its type, for `times` and `over` and for nothing else. A call takes it if that is the type of
 * its vectors, or the real one of their precision. It refuses any other, and one that was made from null. */
const void* clstream_factor_element(const void* device_pointer, clstream_type type);

/* A vector whose factor is 0 is not read, so a NaN in it has no effect. */

/* y = x */
clstream_status clstream_vector_copy(clstream_stream* stream, clstream_type type, size_t count, const void* x,
                                     ptrdiff_t x_stride, void* y, ptrdiff_t y_stride);
/* y = beta y */
clstream_status clstream_vector_scale(clstream_stream* stream, clstream_type type, size_t count, clstream_factor beta,
                                      void* y, ptrdiff_t y_stride);
/* y = alpha x + y */
clstream_status clstream_vector_axpy(clstream_stream* stream, clstream_type type, size_t count, clstream_factor alpha,
                                     const void* x, ptrdiff_t x_stride, void* y, ptrdiff_t y_stride);
/* y = alpha x + beta y */
clstream_status clstream_vector_axpby(clstream_stream* stream, clstream_type type, size_t count, clstream_factor alpha,
                                      const void* x, ptrdiff_t x_stride, clstream_factor beta, void* y,
                                      ptrdiff_t y_stride);

/* Reductions give the same bits in every run on one device. A result goes to device memory, or to the host as by
 * clstream_memory_download. That of no elements is 0. */

/* The sum of x y, or with `conjugate` of conj(x) y. The result has the call's type. */
clstream_status clstream_vector_dot(clstream_stream* stream, clstream_type type, int conjugate, size_t count,
                                    const void* x, ptrdiff_t x_stride, const void* y, ptrdiff_t y_stride,
                                    void* out_sum);
/* The sum of the elements, with their signs. The result has the call's type. */
clstream_status clstream_vector_sum(clstream_stream* stream, clstream_type type, size_t count, const void* x,
                                    ptrdiff_t x_stride, void* out_sum);
/* The Euclidean norm, whose squares neither overflow nor underflow. The result is real, in the call's precision. */
clstream_status clstream_vector_norm(clstream_stream* stream, clstream_type type, size_t count, const void* x,
                                     ptrdiff_t x_stride, void* out_norm);
/* The largest modulus, real like a norm, and the first place that has it, from 0 (-1 if there is none). A NaN counts
 * as largest. `out_index` may be null. */
clstream_status clstream_vector_largest(clstream_stream* stream, clstream_type type, size_t count, const void* x,
                                        ptrdiff_t x_stride, void* out_magnitude, long long* out_index);

#ifdef __cplusplus
}
#endif

#endif
