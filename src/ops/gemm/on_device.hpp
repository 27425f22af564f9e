// A GEMM on device pointers.
#pragma once

#include "ops/gemm/kernels.hpp"

namespace clstream::core::gemm {

// Queues a valid GEMM whose ranges have been checked.
void multiply_on_device(Stream& stream, const Gemm& gemm);
// With kernels that are still to be tested.
void multiply_on_device(Stream& stream, const Kernels& kernels, const Gemm& gemm);

}  // namespace clstream::core::gemm
