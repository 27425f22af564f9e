/* What CP2K 2025.2 and 2026.1 take from DBCSR's OpenCL backend. They define the offload functions themselves. */
#ifndef ACC_OPENCL_H
#define ACC_OPENCL_H

#include <assert.h>
#include <libxstream/libxstream_dbcsr.h>

#endif
