// NVIDIA's FP64 matrix instructions, which add A B to tiles of C. A warp runs one together, over a depth of 4.
// Defines: PAIRED_TILES, 1 to use m16n8k4 (sm_90), or 0 for m8n8k4 alone (sm_80).
// Data:    lane 4 g + d holds row g of A and column g of B at depth d, and row g of C in the columns 2 d and 2 d + 1.

INLINE void mma_m8(double* c0, double* c1, double a, double b) {
  __asm__ volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                   : "+d"(*c0), "+d"(*c1)
                   : "d"(a), "d"(b));
}

// Two tiles, one above the other.
INLINE void mma_m16(double* top0, double* top1, double* bottom0, double* bottom1, double a_top, double a_bottom,
                    double b) {
#if PAIRED_TILES
  __asm__ volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                   : "+d"(*top0), "+d"(*top1), "+d"(*bottom0), "+d"(*bottom1)
                   : "d"(a_top), "d"(a_bottom), "d"(b));
#else
  mma_m8(top0, top1, a_top, b);
  mma_m8(bottom0, bottom1, a_bottom, b);
#endif
}
