// What all our kernels share. It stands before each, and so do the headers that the kernel's own comment names.
// Defines: REAL (float or double), where the kernel does arithmetic.
#ifndef CLSTREAM_COMMON_H
#define CLSTREAM_COMMON_H

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))
// A loop with a constant count, unrolled so that the arrays it indexes can live in registers.
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
#define ROLLED _Pragma("nounroll") for
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

// For a kernel that keeps much in registers. Intel's usual 32 lanes in 128 registers leave a work-item only 32 doubles;
// this gives it four times as many, with half the threads.
#ifdef CLSTREAM_LARGE_REGISTER_FILE
#define MANY_REGISTERS __attribute__((intel_reqd_sub_group_size(16), annotate("num-thread-per-eu 4")))
#else
#define MANY_REGISTERS
#endif

#ifdef REAL
// Not typedefs, which in the parameters of a library's kernel would cost the runtime a compile to learn the types.
#define real REAL
#define real2 JOIN(REAL, 2)
#define atomic_add_real JOIN(clstream_atomic_add_, REAL)
#endif

#endif
