/* A program that calls the GEMM library, and one BLAS routine through the library that is linked first. */
#include <clstream/gemm.h>

void cblas_dgemm(int, int, int, int, int, int, double, const double*, int, const double*, int, double, double*, int);

int main(void) {
  const double a[2] = {1, 2};
  const double b[2] = {3, 4};
  const clstream_scalar one = {1, 0};
  double c = 100;
  if (clstream_gemm_host(CLSTREAM_DOUBLE, 'T', 'N', 1, 1, 2, one, a, 2, b, 2, one, &c, 1) != CLSTREAM_OK) return 1;
  cblas_dgemm(101, 111, 112, 1, 1, 2, 2, a, 2, b, 2, 1, &c, 1);
  return c == 133 ? 0 : 1;
}
