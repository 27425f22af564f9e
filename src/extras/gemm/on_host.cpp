#include "gemm/on_host.hpp"

#include <bit>
#include <cstring>
#include <tuple>

namespace clstream::extras {
namespace {

static_assert(std::endian::native == std::endian::little, "a narrow integer must be the start of a wide one");

template <class Real>
void call_blas(FortranGemm* function, const Gemm& g) {
  const std::complex<Real> alpha(g.alpha);
  const std::complex<Real> beta(g.beta);
  function(&g.op_a, &g.op_b, &g.m, &g.n, &g.k, &alpha, g.a, &g.lda, g.b, &g.ldb, &beta, g.c, &g.ldc, 1, 1);
}

// A real beta must keep an infinity in its component, and a beta of 0 must not read C.
template <class Real>
void update_reals(Real* c, int64_t reals, std::complex<Real> beta, const Real* addend) {
  const Real re = beta.real();
  const Real im = beta.imag();
  if (re == 0 && im == 0) {
    addend != nullptr ? std::memcpy(c, addend, reals * sizeof(Real)) : std::memset(c, 0, reals * sizeof(Real));
    return;
  }
  if (im != 0) {
    for (int64_t i = 0; i < reals; i += 2)
      std::tie(c[i], c[i + 1]) = std::pair(re * c[i] - im * c[i + 1], re * c[i + 1] + im * c[i]);
  } else if (re != 1) {
    for (int64_t i = 0; i < reals; ++i) c[i] *= re;
  }
  for (int64_t i = 0; addend != nullptr && i < reals; ++i) c[i] += addend[i];
}

}  // namespace

void call_fortran_gemm(FortranGemm* function, const Gemm& gemm) {
  (is_double(gemm.type) ? call_blas<double> : call_blas<float>)(function, gemm);
}

void update_column(clstream_type type, std::byte* c, int64_t rows, std::complex<double> beta, const std::byte* addend) {
  const int64_t reals = rows * components_of(type);
  if (is_double(type))
    return update_reals(reinterpret_cast<double*>(c), reals, beta, reinterpret_cast<const double*>(addend));
  update_reals(reinterpret_cast<float*>(c), reals, std::complex<float>(beta), reinterpret_cast<const float*>(addend));
}

}  // namespace clstream::extras
