// A GEMM on device pointers.
#pragma once

#include "gemm/kernels.hpp"

namespace clstream::extras {

// Queues a valid GEMM whose ranges have been checked.
void multiply_on_device(clstream_device* device, clstream_stream* stream, const Gemm& gemm);
// With kernels that are still to be tested.
void multiply_on_device(clstream_device* device, clstream_stream* stream, const GemmKernels& kernels, const Gemm& gemm);

}  // namespace clstream::extras
