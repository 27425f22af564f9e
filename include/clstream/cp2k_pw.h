/* libclstream-pw: the PW back end of CP2K, which transforms between real-space grids and plane waves.
 *
 * All arrays are in host memory, pinned or not, and are done with when a call returns. `real` arrays hold doubles, and
 * the others pairs of them. sizes[0] runs fastest. A call with a size of 0 returns at once. A failure prints its cause
 * and stops the program. CP2K declares these itself, and does not include this file.
 *
 * Forward uses exp(-2 pi i j k / n), and nothing is normalised. A forward pass over m lines of length n reads point t
 * of line s at s + m t, and writes it at t + n s. A backward pass swaps the two layouts.
 *
 * A gather sets waves[g] = scale * spectrum[map[g]] for each g below `wave_count`. A scatter is the reverse, into a
 * spectrum of zeros. If `map_count` is 2, it then puts each conjugate at map[wave_count + g]. Maps count from 0. A real
 * result is the real part. */
#ifndef CLSTREAM_CP2K_PW_H
#define CLSTREAM_CP2K_PW_H

#ifdef __cplusplus
extern "C" {
#endif

/* Both may be called any number of times. The second gives up the plans, maps and device memory that are kept. */
void pw_gpu_init(void);
void pw_gpu_finalize(void);

/* A whole grid: forward and gather; scatter and backward. */
void pw_gpu_cfffg(const double* real, double* waves, const int* map, const int* sizes, int wave_count, double scale);
void pw_gpu_sfffc(const double* waves, double* real, const int* map, const int* sizes, int wave_count, int map_count,
                  double scale);

/* A slab: forward passes of the lengths sizes[2] and then sizes[1]; their reverse. */
void pw_gpu_cff(const double* real, double* out, const int* sizes);
void pw_gpu_ffc(const double* in, double* real, const int* sizes);

/* A pencil: a forward pass of the length sizes[2]; its reverse; any pass, forward if `direction` is positive. */
void pw_gpu_cf(const double* real, double* out, const int* sizes);
void pw_gpu_fc(const double* in, double* real, const int* sizes);
void pw_gpu_f(const double* in, double* out, int direction, int length, int line_count);

/* Rays of the length sizes[0]: a forward pass and gather; scatter and a backward pass. */
void pw_gpu_fg(const double* in, double* waves, const int* map, const int* sizes, int ray_count, int wave_count,
               double scale);
void pw_gpu_sf(const double* waves, double* out, const int* map, const int* sizes, int ray_count, int wave_count,
               int map_count, double scale);

#ifdef __cplusplus
}
#endif

#endif
