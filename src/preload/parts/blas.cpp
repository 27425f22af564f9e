// The part `blas`, which is also the drop-in: the GEMMs of BLAS and CBLAS, in front of the caller's own.
#include <dlfcn.h>

#include "offload/attempt.hpp"
#include "offload/gemm/shared.hpp"
#include "offload/host_threads.hpp"
#include "preload/next_blas.hpp"
#include "preload/parts.hpp"
#include "runtime/summary.hpp"

namespace clstream::core {

Part blas_part{"blas", "large GEMMs"};

namespace gemm {
namespace {

// A program may make millions of smaller calls, each of which a trip to the device would slow a hundredfold.
constexpr double least_forced_flops = 1e6;

struct BlasSettings {
  std::optional<double> fixed_share;
  bool reports_all = false;  // the drop-in lists even the smallest products
};

// BLAS has no way to return an error, so a bad setting costs only the device.
BlasSettings read_blas_settings() try {
  if (blas_part.mode == Mode::estimate) return {};
  return {settings().gemm_split, has_report() && !blas_part.is_in_a_run()};
} catch (const std::exception& error) {
  warn_of(blas_part, Reason::failure, error.what(), true);
  return {.fixed_share = 0};
}

const BlasSettings& blas_settings() {
  static const BlasSettings read = read_blas_settings();
  return read;
}

// Asked first, and by the million. A team of threads that each multiply would queue for the device, and then wait for
// its last member.
bool is_left_alone(const Gemm& gemm) {
  if (blas_part.mode == Mode::off) return true;
  if (blas_settings().fixed_share) return false;
  const bool is_forced = blas_part.mode == Mode::forced;
  if (is_forced ? gemm.flops() < least_forced_flops : is_too_small(gemm)) {
    note_reason(blas_part, Reason::too_small);
    return !blas_settings().reports_all;
  }
  if (is_forced || !blas_part.is_in_a_run() || !is_in_parallel_region()) return false;
  note_reason(blas_part, Reason::in_parallel_region);
  return true;
}

// Where a call's sizes lie. They are read as 32 bits wide, which matters only if the device takes part.
using Integers = std::array<const void*, 6>;

// A BLAS whose layers call each other comes back here, and is passed on, as is DBCSR's host driver. So are bad
// arguments, which then reach xerbla in just the way that the program expects.
void serve_caught(const Caught& caught, const Gemm& gemm, const Integers& integers, BlasInterface interface,
                  const std::function<void(void*)>& call_untouched) {
  const NextGemm next = next_gemm(caught, gemm.type, interface);
  const auto multiply = [&](const Gemm& piece) {
    const bool is_whole = piece.m == gemm.m && piece.n == gemm.n && piece.k == gemm.k;
    is_whole&& next.interface == interface ? call_untouched(next.function) : next.multiply(piece);
  };
  const auto is_read_whole = [&] {
    const std::optional<bool> is_wide = next.interface == interface ? next.has_wide_integers(gemm.type) : false;
    return is_wide && (!*is_wide || std::ranges::all_of(integers, fits_32_bits));
  };
  if (InsideCall::is_open() || gemm.objection() != nullptr || !gemm.changes_c() || !gemm.has_product() ||
      is_left_alone(gemm))
    return multiply(gemm);
  multiply_shared(blas_part, gemm, {multiply, is_read_whole}, blas_settings().fixed_share);
}

// The usual case must cost next to nothing: a small product, and a BLAS that the whole process shares.
template <class... Arguments>
[[gnu::always_inline]] inline void serve(const Caught& caught, const Gemm& gemm, const Integers& integers,
                                         BlasInterface interface, Arguments... arguments) {
  const auto call = [&](void* function) { reinterpret_cast<void (*)(Arguments...)>(function)(arguments...); };
  if (caught.next != nullptr && is_left_alone(gemm)) return call(caught.next);
  serve_caught(caught, gemm, integers, interface, call);
}

template <class Element>
void serve_fortran(const Caught* caught, const char* op_a, const char* op_b, const int* m, const int* n, const int* k,
                   const Element* alpha, const void* a, const int* lda, const void* b, const int* ldb,
                   const Element* beta, void* c, const int* ldc, size_t length_a, size_t length_b) {
  serve(*caught, {ElementType::of<Element>(), *op_a, *op_b, *m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc},
        {m, n, k, lda, ldb, ldc}, BlasInterface::fortran, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc,
        length_a, length_b);
}

std::complex<double> value_of(double scalar) { return scalar; }
std::complex<double> value_of(const auto* scalar) { return *scalar; }

// Real scalars come by value, and complex ones by pointer.
template <class Scalar>
void serve_cblas(const Caught* caught, int64_t layout, int64_t op_a, int64_t op_b, int64_t m, int64_t n, int64_t k,
                 Scalar alpha, const void* a, int64_t lda, const void* b, int64_t ldb, Scalar beta, void* c,
                 int64_t ldc) {
  constexpr int row_major = 101;
  constexpr int column_major = 102;
  constexpr auto type = ElementType::of<std::remove_pointer_t<Scalar>>();
  const auto op = [](int code) { return code >= 111 && code <= 113 ? "NTC"[code - 111] : '?'; };
  Gemm g{type, op(op_a), op(op_b), int(m),   int(n),         int(k), value_of(alpha),
         a,    int(lda), b,        int(ldb), value_of(beta), c,      int(ldc)};
  // Read by columns, the matrices are transposed, and so is their product if they change places.
  if (int(layout) == row_major)
    g = {type, g.op_b, g.op_a, g.n, g.m, g.k, g.alpha, b, g.ldb, a, g.lda, g.beta, c, g.ldc};
  if (int(layout) != row_major && int(layout) != column_major) g.op_a = '?';
  serve(*caught, g, {&m, &n, &k, &lda, &ldb, &ldc}, BlasInterface::cblas, layout, op_a, op_b, m, n, k, alpha, a, lda, b,
        ldb, beta, c, ldc);
}

}  // namespace
}  // namespace gemm

HANDLER(sgemm_) = gemm::serve_fortran<float>;
HANDLER(dgemm_) = gemm::serve_fortran<double>;
HANDLER(cgemm_) = gemm::serve_fortran<std::complex<float>>;
HANDLER(zgemm_) = gemm::serve_fortran<std::complex<double>>;
HANDLER(cblas_sgemm) = gemm::serve_cblas<float>;
HANDLER(cblas_dgemm) = gemm::serve_cblas<double>;
HANDLER(cblas_cgemm) = gemm::serve_cblas<const std::complex<float>*>;
HANDLER(cblas_zgemm) = gemm::serve_cblas<const std::complex<double>*>;

}  // namespace clstream::core
