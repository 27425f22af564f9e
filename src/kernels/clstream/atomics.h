// Atomic add on floating-point numbers in global memory, with relaxed order, across all work-groups of a device:
//
//   void clstream_atomic_add_float(global float* to, float value);
//   void clstream_atomic_add_double(global double* to, double value);
//
// The runtime picks a method that has passed a self-test on the device, and names it in CLSTREAM_ATOMICS_FP32 and
// CLSTREAM_ATOMICS_FP64. A function exists only if its macro does.
#ifndef CLSTREAM_ATOMICS_H
#define CLSTREAM_ATOMICS_H

#define CLSTREAM_ATOMICS_EXT 1  // cl_ext_float_atomics
#define CLSTREAM_ATOMICS_AMD 2  // the builtin of gfx90a and its successors
#define CLSTREAM_ATOMICS_PTX 3  // NVIDIA's reduction instruction
#define CLSTREAM_ATOMICS_CAS 4  // compare-and-swap, on the bits so that a NaN cannot spin for ever

// The first guess of a swap. OpenCL calls a plain load a race with the other items' swaps, but on x86 it is atomic.
#ifdef __x86_64__
#define CLSTREAM_GUESS(type, to) (*(volatile global type*)(to))
#else
#define CLSTREAM_GUESS(type, to) 0
#endif

#ifdef CLSTREAM_ATOMICS_FP32
static inline void clstream_atomic_add_float(global float* to, float value) {
#if CLSTREAM_ATOMICS_FP32 == CLSTREAM_ATOMICS_EXT
  atomic_fetch_add_explicit((volatile global atomic_float*)to, value, memory_order_relaxed, memory_scope_device);
#elif CLSTREAM_ATOMICS_FP32 == CLSTREAM_ATOMICS_AMD
  __builtin_amdgcn_global_atomic_fadd_f32(to, value);
#elif CLSTREAM_ATOMICS_FP32 == CLSTREAM_ATOMICS_PTX
  __asm__ volatile("red.global.add.f32 [%0], %1;" ::"l"(to), "f"(value) : "memory");
#else
  for (uint guess = CLSTREAM_GUESS(uint, to), seen;; guess = seen) {
    seen = atomic_cmpxchg((volatile global uint*)to, guess, as_uint(as_float(guess) + value));
    if (seen == guess) return;
  }
#endif
}
#endif

#ifdef CLSTREAM_ATOMICS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#if CLSTREAM_ATOMICS_FP64 == CLSTREAM_ATOMICS_EXT || CLSTREAM_ATOMICS_FP64 == CLSTREAM_ATOMICS_CAS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#if CLSTREAM_ATOMICS_FP64 == CLSTREAM_ATOMICS_EXT
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

static inline void clstream_atomic_add_double(global double* to, double value) {
#if CLSTREAM_ATOMICS_FP64 == CLSTREAM_ATOMICS_EXT
  atomic_fetch_add_explicit((volatile global atomic_double*)to, value, memory_order_relaxed, memory_scope_device);
#elif CLSTREAM_ATOMICS_FP64 == CLSTREAM_ATOMICS_AMD
  __builtin_amdgcn_global_atomic_fadd_f64(to, value);
#elif CLSTREAM_ATOMICS_FP64 == CLSTREAM_ATOMICS_PTX
  __asm__ volatile("red.global.add.f64 [%0], %1;" ::"l"(to), "d"(value) : "memory");
#else
  for (ulong guess = CLSTREAM_GUESS(ulong, to), seen;; guess = seen) {
    seen = atom_cmpxchg((volatile global ulong*)to, guess, as_ulong(as_double(guess) + value));
    if (seen == guess) return;
  }
#endif
}
#endif

#endif
