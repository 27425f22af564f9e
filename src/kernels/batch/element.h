// A real or complex number, for the kernels that do their own arithmetic.
// Defines: those of batch.h and clstream/atomics.h.

typedef struct {
  real of[COMPONENTS];
} Element;

INLINE Element element_at(global const real* block, int index) {
  Element element;
  // Intel's compiler would copy a whole complex element through private memory.
  UNROLLED(r, COMPONENTS) element.of[r] = ((global const Element*)block)[index].of[r];
  return element;
}

INLINE void multiply_add(Element* sum, Element x, Element y) {
  sum->of[0] += x.of[0] * y.of[0];
#if COMPONENTS == 2
  sum->of[0] -= x.of[1] * y.of[1];
  sum->of[1] += x.of[0] * y.of[1];
  sum->of[1] += x.of[1] * y.of[0];
#endif
}

INLINE void add_element(const Batch* batch, const Product* p, int row, int column, Element sum) {
  if (row >= p->m || column >= p->n) return;
  scale(batch, sum.of);
  UNROLLED(r, COMPONENTS) atomic_add_real(p->c + (long)(column * p->m + row) * COMPONENTS + r, sum.of[r]);
}
