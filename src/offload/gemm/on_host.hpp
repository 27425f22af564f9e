// The host's side of a GEMM: calls of a BLAS, and plain loops over matrices.
#pragma once

#include "ops/gemm/problem.hpp"

namespace clstream::core::gemm {

// Such as "dgemm".
std::string routine_of(ElementType type);
void call_fortran_gemm(void* function, const Gemm& gemm);

// That of the BLAS which the build has chosen. It is loaded only now, so that no other program needs one.
void* gemm_of_own_blas(ElementType type);
// That of the process's BLAS, or else that one.
void* gemm_of_any_blas(ElementType type);

// C = beta C + addend, for neighbouring elements. The addend may be null.
void update_elements(ElementType type, std::byte* c, size_t bytes, std::complex<double> beta, const std::byte* addend);

}  // namespace clstream::core::gemm
