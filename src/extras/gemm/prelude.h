// What both tiles need.
// Defines: REAL (float or double).
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define PASTE(type, width) type##width
#define VECTOR(type, width) PASTE(type, width)
#define real REAL
#define real2 VECTOR(REAL, 2)
