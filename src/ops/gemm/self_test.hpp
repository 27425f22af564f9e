// The GEMM's kernels multiply small known matrices before they serve.
#pragma once

#include "ops/gemm/kernels.hpp"

namespace clstream::core::gemm {

bool multiply_rightly(const Kernels& kernels, ElementType type, Stream& stream);

}  // namespace clstream::core::gemm
