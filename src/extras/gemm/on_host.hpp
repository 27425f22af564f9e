// The CPU's part: calls of a BLAS, and plain loops over matrices.
#pragma once

#include "gemm/problem.hpp"

namespace clstream::extras {

// Integers are passed as 64 bits wide, which a BLAS with 32-bit ones reads rightly too. The last two arguments are
// the lengths of Fortran's strings.
using FortranGemm = void(const char*, const char*, const int64_t*, const int64_t*, const int64_t*, const void*,
                         const void*, const int64_t*, const void*, const int64_t*, const void*, void*, const int64_t*,
                         size_t, size_t);

// Each library that holds this code says which BLAS it means.
FortranGemm* system_gemm(clstream_type type);

void multiply_with_blas(const Gemm& gemm);

// C = beta C + addend, for one column. The addend may be null.
void update_column(clstream_type type, std::byte* c, int64_t rows, std::complex<double> beta, const std::byte* addend);

}  // namespace clstream::extras
