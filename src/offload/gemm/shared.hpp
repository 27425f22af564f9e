// A GEMM on host arrays, shared between a BLAS and the default device.
#pragma once

#include <functional>

#include "offload/part.hpp"
#include "ops/gemm/problem.hpp"

namespace clstream::core::gemm {

struct CallersBlas {
  std::function<void(const Gemm&)> multiply;
  // False if the caller has 64-bit integers, and one of this call does not fit the 32 bits that were read.
  std::function<bool()> is_call_read_whole = [] { return true; };
};

// Whether it is so small, or so much data for its work, that a device never pays.
inline bool is_too_small(const Gemm& gemm) { return gemm.flops() < 3e7 || gemm.flops() < 2 * gemm.bytes(); }

// The arguments are valid. `fixed_share` is the device's, if the user has set one.
void multiply_shared(Part& part, const Gemm& gemm, const CallersBlas& blas, std::optional<double> fixed_share);

}  // namespace clstream::core::gemm
