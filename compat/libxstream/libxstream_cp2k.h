/* CP2K's offload interface, under the name that LIBXSTREAM gives it. */
#ifndef LIBXSTREAM_CP2K_H
#define LIBXSTREAM_CP2K_H

#include <clstream/cp2k.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef OFFLOAD_CHECK
#define OFFLOAD_CHECK(call) clstream_offload_check((call), __FILE__, __LINE__)

static inline void clstream_offload_check(offloadError_t status, const char* file, int line) {
  if (status == offloadSuccess) return;
  fprintf(stderr, "%s:%d: offload error %d %s\n", file, line, status, offloadGetErrorName(status));
  abort();
}
#endif

#endif
