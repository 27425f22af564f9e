/* Multiplies through its own BLAS, and says what came of it and what that BLAS saw. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <stdio.h>
#include <sys/mman.h>

#include "own_blas.h"

static void multiply(INTEGER ld) {
  double* const a =
      mmap(NULL, (ld + 2) * sizeof(double), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  a[0] = 1, a[1] = 2, a[ld] = 3, a[ld + 1] = 4;
  const double b[] = {1, 10, 100, 1000};
  const double one = 1;
  const INTEGER two = 2;
  double c[4] = {0};
  seen_m = NULL, seen_layout = 0;
#if FORTRAN
  dgemm_("N", "N", &two, &two, &two, &one, a, &ld, b, &two, &one, c, &two);
  const int is_right = c[0] == 31 && c[1] == 42 && c[2] == 3100 && c[3] == 4200;
  const int is_untouched = seen_m == &two;
#else
  cblas_dgemm(101, 111, 111, two, two, two, one, a, ld, b, two, one, c, two);
  const int is_right = c[0] == 201 && c[1] == 2010 && c[2] == 403 && c[3] == 4030;
  const int is_untouched = seen_layout == 101;
#endif
  printf("[%s, %s]", is_right ? "right" : "WRONG", is_untouched ? "untouched" : "shared");
}

void work(void) {
  multiply(4);
  if (sizeof(INTEGER) == 8) multiply((INTEGER)((1L << 32) + 4));
  puts("");
}
