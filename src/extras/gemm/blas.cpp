// The GEMMs of BLAS and CBLAS, in front of the next BLAS in the process.
#include "gemm/blas.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "entry.hpp"
#include "gemm/on_host.hpp"

using namespace clstream::extras;

namespace {

constexpr int cblas_row_major = 101;
constexpr int cblas_column_major = 102;

// A BLAS that only a plug-in has loaded, or that the linker has dropped as unneeded, is not next. The system's stands
// in.
void* next_symbol(const char* name) {
  if (void* next = dlsym(RTLD_NEXT, name)) return next;
  void* system = dlopen("libblas.so.3", RTLD_NOW | RTLD_LOCAL);
  return system != nullptr ? dlsym(system, name) : nullptr;
}

// The next BLAS refuses bad arguments, so that they reach xerbla in just the way that the program expects.
void serve(const Gemm& gemm) noexcept { gemm.objection() == nullptr ? serve_caught(gemm) : multiply_with_blas(gemm); }

char op_of(int cblas_op) { return cblas_op >= 111 && cblas_op <= 113 ? "NTC"[cblas_op - 111] : '?'; }

// Scalars come by value if they are real, and by pointer if not.
template <class Element, class Scalar>
void serve_cblas(const char* name, int layout, int op_a, int op_b, int m, int n, int k, Scalar alpha, const void* a,
                 int lda, const void* b, int ldb, Scalar beta, void* c, int ldc) {
  const auto value = [](Scalar scalar) -> std::complex<double> {
    if constexpr (std::is_pointer_v<Scalar>)
      return *static_cast<const Element*>(scalar);
    else
      return scalar;
  };
  Gemm gemm{
      clstream::type_of<Element>, op_of(op_a), op_of(op_b), m, n, k, value(alpha), a, lda, b, ldb, value(beta), c, ldc};
  if (layout == cblas_row_major) {
    // Read by columns, the matrices are transposed, and so is their product if they change places.
    gemm = {gemm.type, gemm.op_b, gemm.op_a, n, m, k, gemm.alpha, b, ldb, a, lda, gemm.beta, c, ldc};
  } else if (layout != cblas_column_major) {
    gemm.op_a = '?';
  }
  using Cblas = void(int, int, int, int, int, int, Scalar, const void*, int, const void*, int, Scalar, void*, int);
  auto* const next = gemm.objection() != nullptr ? reinterpret_cast<Cblas*>(next_symbol(name)) : nullptr;
  next != nullptr ? next(layout, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) : serve(gemm);
}

}  // namespace

FortranGemm* clstream::extras::system_gemm(clstream_type type) {
  static const std::array next{next_symbol("sgemm_"), next_symbol("dgemm_"), next_symbol("cgemm_"),
                               next_symbol("zgemm_")};
  if (next[type - 1] != nullptr) return reinterpret_cast<FortranGemm*>(next[type - 1]);
  std::fputs("clstream: there is no BLAS behind libclstream-blas: link one after it, or install libblas.so.3\n",
             stderr);
  std::abort();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define DEFINE_GEMM(letter, Element, Scalar)                                                                        \
  extern "C" void letter##gemm_(const char* op_a, const char* op_b, const int* m, const int* n, const int* k,       \
                                const Element* alpha, const void* a, const int* lda, const void* b, const int* ldb, \
                                const Element* beta, void* c, const int* ldc) {                                     \
    serve({clstream::type_of<Element>, *op_a, *op_b, *m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc});        \
  }                                                                                                                 \
  extern "C" void cblas_##letter##gemm(int layout, int op_a, int op_b, int m, int n, int k, Scalar alpha,           \
                                       const void* a, int lda, const void* b, int ldb, Scalar beta, void* c,        \
                                       int ldc) {                                                                   \
    serve_cblas<Element>(__func__, layout, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);               \
  }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_GEMM(s, float, float)
DEFINE_GEMM(d, double, double)
DEFINE_GEMM(c, std::complex<float>, const void*)
DEFINE_GEMM(z, std::complex<double>, const void*)
