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
#include <string.h>

int main(void) { return strcmp(clstream_status_name(CLSTREAM_NO_DEVICE), "CLSTREAM_NO_DEVICE") != 0; }
