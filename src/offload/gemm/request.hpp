// A GEMM on host arrays, as the judge of gain and --verify see it.
#pragma once

#include "offload/attempt.hpp"
#include "offload/gemm/shared.hpp"

namespace clstream::core::gemm {

// It refers to the first two.
Request request_for(const Gemm& gemm, const CallersBlas& blas, std::optional<double> fixed_share);

// Before the call.
Result result_of(const Gemm& gemm);

}  // namespace clstream::core::gemm
