/* The public headers are valid C99, together, and a C program links against the library. */
#define CLSTREAM_DECLARE_DBM
#include <clstream/clstream.h>
#include <clstream/cp2k.h>
#include <clstream/cp2k_grid.h>
#include <clstream/cp2k_pw.h>
#include <clstream/dbcsr.h>
#include <clstream/dense.h>
#include <clstream/extend.h>
#include <clstream/fft.h>
#include <clstream/gemm.h>
#include <clstream/grid.h>
#include <clstream/vector.h>
#include <stdio.h>
#include <string.h>

#if CLSTREAM_VERSION < 10100
#error "the version is not offered to #if"
#endif

int main(void) {
  char version[40];
  snprintf(version, sizeof version, "%d.%d.%d", CLSTREAM_VERSION / 10000, CLSTREAM_VERSION / 100 % 100,
           CLSTREAM_VERSION % 100);
  return strcmp(clstream_version(), version) != 0 ||
         strcmp(clstream_status_name(CLSTREAM_NO_DEVICE), "CLSTREAM_NO_DEVICE") != 0;
}
