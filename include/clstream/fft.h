/* libclstream-fft: fast Fourier transforms on device memory. The rules of clstream.h hold.
 *
 * Forward turns a signal into its spectrum, X[k] = sum over j of x[j] exp(-2 pi i j k / n), and backward has the
 * opposite sign. Neither is normalised: one after the other multiplies by the number of points, as in FFTW.
 *
 * A plan's type is that of its signal. The spectrum is complex, of the same precision. Of a real signal it holds
 * k = 0 to n / 2 along the first axis; the rest follows from X[-k] = conj(X[k]). Backward, the imaginary part at
 * a point that is its own mirror, such as k = 0, is ignored, even if it is not finite.
 *
 * Any length is served, but one with a prime factor above 13 takes several times as long. Planning blocks: it compiles
 * kernels, and compares what they compute with the host's result. With an empty cache, faster kernels follow later
 * (see CLSTREAM_SPECIALIZE). Any number of threads and streams may use a plan at once. Transforms are asynchronous and
 * take device pointers, a whole number of elements into their allocations. One that fails for lack of memory, or in the
 * driver, leaves its output undefined. A plan whose arrays the device could never hold is refused as out of memory. */
#ifndef CLSTREAM_FFT_H
#define CLSTREAM_FFT_H

#include <clstream/clstream.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clstream_fft_plan clstream_fft_plan;

/* Point j of sequence s is element j * stride + s * distance, in the array's own elements, real or complex.
 * No two points may share an element. What lies between them is neither read nor written. */
typedef struct clstream_fft_layout {
  int stride, distance;
} clstream_fft_layout;

enum {
  CLSTREAM_FFT_PADDED = 1,   /* for real 3D plans: each row of the signal takes 2 * (sizes[0] / 2 + 1) elements */
  CLSTREAM_FFT_ONE_BASED = 2 /* for sphere plans: indices count from 1 */
};

/* For `count` sequences of `length` points. To work in place, a complex plan needs equal layouts, and a real one needs
 * strides of 1 and, for several sequences, a signal distance of twice the spectrum's. */
clstream_status clstream_fft_plan_1d(clstream_device* device, clstream_type type, int length, int count,
                                     clstream_fft_layout signal, clstream_fft_layout spectrum,
                                     clstream_fft_plan** out_plan);
/* For `count` grids, one after the other. Each has fewer than 2^31 points, or than 2^29 if a size has a prime factor
 * above 13. sizes[0] runs fastest, as in Fortran. `flags` is 0 or CLSTREAM_FFT_PADDED, which a real plan needs to work
 * in place. */
clstream_status clstream_fft_plan_3d(clstream_device* device, clstream_type type, int flags, const int sizes[3],
                                     int count, clstream_fft_plan** out_plan);
/* Queued transforms still run to their end. Null succeeds. */
clstream_status clstream_fft_destroy(clstream_fft_plan* plan);

/* For 1D and 3D plans. Equal pointers mean in place. Otherwise the arrays do not overlap, and the input is kept. */
clstream_status clstream_fft_forward(clstream_stream* stream, const clstream_fft_plan* plan, const void* signal,
                                     void* spectrum);
clstream_status clstream_fft_backward(clstream_stream* stream, const clstream_fft_plan* plan, const void* spectrum,
                                      void* signal);

/* Plane waves: 3D transforms whose spectrum is zero but for a list of points, such as a cutoff sphere.
 *
 * Coefficient g belongs to the point (x, y, z) with indices[g] = x + sizes[0] * (y + sizes[1] * z). The indices are
 * distinct, in any order and of any shape. They are in host memory, and are copied before the call returns.
 * `flags` is 0 or CLSTREAM_FFT_ONE_BASED.
 *
 * With a real type the grids are real, without padding. Each coefficient then also stands for its conjugate at the
 * mirror point (-x, -y, -z), which must not be listed too; any half of a sphere will do. The imaginary part at a point
 * that is its own mirror is ignored. */
clstream_status clstream_fft_plan_sphere(clstream_device* device, clstream_type type, int flags, const int sizes[3],
                                         const int* indices, int index_count, clstream_fft_plan** out_plan);

/* Band b has its coefficients from element b * distance on, and its grid follows that of band b - 1. The two arrays
 * do not overlap. No bands succeed. */

/* Scatters and transforms backward, to real space. The grids need not be cleared first. */
clstream_status clstream_fft_from_sphere(clstream_stream* stream, const clstream_fft_plan* plan, int bands,
                                         const void* coefficients, int distance, void* grids);
/* Transforms forward and gathers. The grids serve as work space, and are undefined afterwards. */
clstream_status clstream_fft_to_sphere(clstream_stream* stream, const clstream_fft_plan* plan, int bands, void* grids,
                                       void* coefficients, int distance);

#ifdef __cplusplus
}
#endif

#endif
