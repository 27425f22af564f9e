#include "offload/gemm/on_host.hpp"

#include <dlfcn.h>

#include <atomic>
#include <bit>
#include <cstring>
#include <filesystem>
#include <tuple>

#include "base/imports.hpp"

namespace clstream::core::gemm {
namespace {

static_assert(std::endian::native == std::endian::little, "a narrow integer must be the start of a wide one");

// Integers are passed as 64 bits wide, which a BLAS with 32-bit ones reads rightly too. The last two arguments are
// the lengths of Fortran's strings.
using FortranGemm = void(const char*, const char*, const int64_t*, const int64_t*, const int64_t*, const void*,
                         const void*, const int64_t*, const void*, const int64_t*, const void*, void*, const int64_t*,
                         size_t, size_t);

// See host_blas.c. The program may change its folder later.
const std::filesystem::path own_blas = [] {
  std::error_code ignored;
  const char* const ours = library_at(&own_blas);
  return std::filesystem::absolute(ours != nullptr ? ours : "", ignored).replace_filename("libclstream-host-blas.so");
}();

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

std::string routine_of(ElementType type) { return lowercase(fmt::format("{}GEMM", type.letter())); }

void call_fortran_gemm(void* function, const Gemm& gemm) {
  (gemm.type.is_double() ? call_blas<double> : call_blas<float>)(reinterpret_cast<FortranGemm*>(function), gemm);
}

void* gemm_of_own_blas(ElementType type) {
  void* const library = dlopen(own_blas.c_str(), RTLD_LAZY);
  void* const function = library != nullptr ? dlsym(library, (routine_of(type) + '_').c_str()) : nullptr;
  if (function == nullptr) fail(CLSTREAM_UNSUPPORTED, "the program has no BLAS, and ours does not load: {}", dlerror());
  return function;
}

void* gemm_of_any_blas(ElementType type) {
  static std::array<std::atomic<void*>, 4> functions{};
  std::atomic<void*>& function = functions.at(type.index());
  if (function == nullptr) function = dlsym(RTLD_DEFAULT, (routine_of(type) + '_').c_str());
  if (function == nullptr) function = gemm_of_own_blas(type);
  return function;
}

void update_elements(ElementType type, std::byte* c, size_t bytes, std::complex<double> beta, const std::byte* addend) {
  const auto reals = static_cast<int64_t>(bytes / type.real_bytes());
  if (type.is_double())
    return update_reals(reinterpret_cast<double*>(c), reals, beta, reinterpret_cast<const double*>(addend));
  update_reals(reinterpret_cast<float*>(c), reals, std::complex<float>(beta), reinterpret_cast<const float*>(addend));
}

}  // namespace clstream::core::gemm
