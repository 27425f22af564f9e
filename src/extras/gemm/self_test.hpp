// The GEMM's kernels multiply small known matrices before they serve.
#pragma once

#include "gemm/kernels.hpp"

namespace clstream::extras {

// Throws CLSTREAM_BUILD_FAILED if a result is wrong.
void test_kernels(clstream_device* device, clstream_type type, const GemmKernels& kernels);

}  // namespace clstream::extras
