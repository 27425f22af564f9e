#include "preload/next_blas.hpp"

#include <sys/mman.h>

#include <cstring>
#include <memory>
#include <utility>

#include "api/boundary.hpp"
#include "offload/gemm/on_host.hpp"
#include "preload/next_symbol.hpp"

namespace clstream::core::gemm {
namespace {

// The last place is for a program whose BLAS the linker has dropped as unneeded, because we offer the same names.
NextGemm search(const Caught& caught, ElementType type, BlasInterface interface) {
  const BlasInterface other = interface == BlasInterface::cblas ? BlasInterface::fortran : BlasInterface::cblas;
  for (const BlasInterface tried : {interface, other}) {
    const std::string name = tried == BlasInterface::cblas ? "cblas_" + routine_of(type) : routine_of(type) + '_';
    if (void* const symbol = next_symbol(caught, name)) return {symbol, tried};
  }
  NextGemm own{nullptr, BlasInterface::fortran};
  or_abort(routine_of(type).c_str(), [&] { own.function = gemm_of_own_blas(type); });
  return own;
}

template <class Scalar>
void call_cblas(void* function, const Gemm& g, Scalar alpha, Scalar beta) {
  constexpr int64_t column_major = 102;
  const auto op = [](char given) -> int64_t {
    return Gemm::is_plain(given) ? 111 : (Gemm::is_conjugate(given) ? 113 : 112);
  };
  reinterpret_cast<CblasGemm<Scalar>*>(function)(column_major, op(g.op_a), op(g.op_b), g.m, g.n, g.k, alpha, g.a, g.lda,
                                                 g.b, g.ldb, beta, g.c, g.ldc);
}

// A page of zeros, at `place` if that is given and vacant. Otherwise it is null.
auto page_at(std::byte* place) {
  constexpr size_t bytes = 4096;
  const auto unmap = [](std::byte* page) { munmap(page, bytes); };
  void* const page = mmap(place, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::unique_ptr<std::byte, decltype(unmap)> mapped(page != MAP_FAILED ? static_cast<std::byte*>(page) : nullptr,
                                                     unmap);
  if (place != nullptr && page != place) mapped.reset();
  return mapped;
}

// A's two columns are a multiple of 2^32 elements and one more apart, or else just that one. Only the far one holds
// a 1.
template <class Real>
std::optional<bool> reads_far_column(const NextGemm& next, ElementType type) {
  const auto far = page_at(nullptr);
  for (int64_t distance = int64_t{1} << 32; far && distance <= int64_t{1} << 42; distance *= 2) {
    const auto a = page_at(far.get() - distance * type.bytes());
    if (!a) continue;
    std::array<Real, 4> b{};
    std::array<Real, 2> c{};
    reinterpret_cast<Real*>(far.get())[type.components] = b[type.components] = 1;
    next.multiply({type, 'N', 'N', 1, 1, 2, 1, a.get(), distance + 1, b.data(), 2, 0, c.data(), 1});
    return c[0] == 1;
  }
  return std::nullopt;
}

}  // namespace

void NextGemm::multiply(const Gemm& gemm) const {
  if (interface == BlasInterface::fortran) return call_fortran_gemm(function, gemm);
  const std::array single{std::complex<float>(gemm.alpha), std::complex<float>(gemm.beta)};
  if (gemm.type.is_real() && gemm.type.is_double())
    return call_cblas(function, gemm, gemm.alpha.real(), gemm.beta.real());
  if (gemm.type.is_real()) return call_cblas(function, gemm, single[0].real(), single[1].real());
  if (gemm.type.is_double()) return call_cblas<const void*>(function, gemm, &gemm.alpha, &gemm.beta);
  call_cblas<const void*>(function, gemm, single.data(), &single[1]);
}

std::optional<bool> NextGemm::has_wide_integers(ElementType type) const {
  thread_local std::array<std::pair<void*, std::optional<bool>>, 4> latest{};
  auto& [tried, answer] = latest.at(type.index());
  if (std::exchange(tried, function) != function)
    answer = (type.is_double() ? reads_far_column<double> : reads_far_column<float>)(*this, type);
  return answer;
}

bool fits_32_bits(const void* integer) {
  int64_t value = 0;
  std::memcpy(&value, integer, sizeof value);
  return value == static_cast<int>(value);
}

NextGemm next_gemm(const Caught& caught, ElementType type, BlasInterface interface) {
  if (caught.next != nullptr) return {caught.next, interface};
  return remembered<NextGemm>(caught, [&] { return search(caught, type, interface); });
}

}  // namespace clstream::core::gemm
