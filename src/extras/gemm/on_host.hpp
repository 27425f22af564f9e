// The CPU's part: calls of a BLAS, and plain loops over matrices.
#pragma once

#include "gemm/problem.hpp"

namespace clstream::extras {

// Integers are passed as 64 bits wide, which a BLAS with 32-bit ones reads rightly too. The last two arguments are
// the lengths of Fortran's strings.
using FortranGemm = void(const char*, const char*, const int64_t*, const int64_t*, const int64_t*, const void*,
                         const void*, const int64_t*, const void*, const int64_t*, const void*, void*, const int64_t*,
                         size_t, size_t);

void call_fortran_gemm(FortranGemm* function, const Gemm& gemm);

// Each library that holds this code defines these two, for the BLAS that it means.
void multiply_with_blas(const Gemm& gemm);
// False if the caller has 64-bit integers, and one of the present call does not fit the 32 bits that were read.
bool is_call_read_whole();

// C = beta C + addend, for one column. The addend may be null.
void update_column(clstream_type type, std::byte* c, int64_t rows, std::complex<double> beta, const std::byte* addend);

}  // namespace clstream::extras
