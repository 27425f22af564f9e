// The BLAS that the library is linked with.
#include <array>

#include "gemm/on_host.hpp"

using namespace clstream::extras;

extern "C" FortranGemm sgemm_, dgemm_, cgemm_, zgemm_;

void clstream::extras::multiply_with_blas(const Gemm& gemm) {
  call_fortran_gemm(std::array{sgemm_, dgemm_, cgemm_, zgemm_}[gemm.type - 1], gemm);
}
