// The GEMMs of BLAS and CBLAS, in front of the caller's own.
#include "gemm/blas.hpp"

#include <array>
#include <cstring>

#include "entry.hpp"
#include "gemm/next_blas.hpp"
#include "gemm/on_host.hpp"

using namespace clstream::extras;

namespace {

// A call as it came. Its integers are read as 32 bits wide, which matters only if the device takes part.
class CaughtCall {
public:
  CaughtCall(const Gemm& gemm, const std::array<const void*, 6>& integers, BlasInterface interface, const void* caller)
      : gemm_(gemm), integers_(integers), interface_(interface), next_(next_gemm(gemm.type, interface, caller)) {}

  // A BLAS whose layers call each other comes back here, and is passed on. So are bad arguments, which then reach
  // xerbla in just the way that the program expects.
  void serve() const {
    if (present != nullptr || gemm_.objection() != nullptr || !gemm_.changes_c() || !gemm_.has_product() ||
        is_left_alone(gemm_))
      return pass_on();
    const std::unique_ptr<const CaughtCall, void (*)(const CaughtCall*)> ends(
        present = this, [](const CaughtCall*) { present = nullptr; });
    serve_caught(gemm_);
  }

  void multiply(const Gemm& part) const {
    const bool is_whole = part.m == gemm_.m && part.n == gemm_.n && part.k == gemm_.k;
    is_whole ? pass_on() : next_.multiply(part);
  }

  [[nodiscard]] bool is_read_whole() const {
    const std::optional<bool> is_wide = next_.interface == interface_ ? next_.has_wide_integers(gemm_.type) : false;
    return is_wide && (!*is_wide || std::ranges::all_of(integers_, fits_32_bits));
  }

  static inline thread_local const CaughtCall* present = nullptr;

protected:
  ~CaughtCall() = default;

private:
  static bool fits_32_bits(const void* integer) {
    int64_t value = 0;
    std::memcpy(&value, integer, sizeof value);
    return value == static_cast<int>(value);
  }

  void pass_on() const { next_.interface == interface_ ? call_untouched(next_.function) : next_.multiply(gemm_); }
  virtual void call_untouched(void* function) const = 0;

  Gemm gemm_;
  std::array<const void*, 6> integers_;
  BlasInterface interface_;
  NextGemm next_;
};

template <class... Arguments>
class Caught final : public CaughtCall {
public:
  Caught(const Gemm& gemm, const std::array<const void*, 6>& integers, BlasInterface interface, const void* caller,
         Arguments... arguments)
      : CaughtCall(gemm, integers, interface, caller), arguments_(arguments...) {}

private:
  void call_untouched(void* function) const override {
    std::apply(reinterpret_cast<void (*)(Arguments...)>(function), arguments_);
  }

  std::tuple<Arguments...> arguments_;
};

// The usual case must cost next to nothing: a small product, and a BLAS that the whole process shares.
template <class Element, BlasInterface interface, class... Arguments>
[[gnu::always_inline]] inline void serve(const Gemm& gemm, const std::array<const void*, 6>& integers,
                                         const void* caller, Arguments... arguments) {
  static auto* const shared = reinterpret_cast<void (*)(Arguments...)>(shared_gemm(gemm.type, interface));
  if (shared != nullptr && is_left_alone(gemm)) return shared(arguments...);
  Caught(gemm, integers, interface, caller, arguments...).serve();
}

template <class Element>
std::complex<double> value_of(auto scalar) {
  if constexpr (std::is_pointer_v<decltype(scalar)>)
    return *static_cast<const Element*>(scalar);
  else
    return scalar;
}

template <class Element, class Scalar>
void serve_cblas(const void* caller, int64_t layout, int64_t op_a, int64_t op_b, int64_t m, int64_t n, int64_t k,
                 Scalar alpha, const void* a, int64_t lda, const void* b, int64_t ldb, Scalar beta, void* c,
                 int64_t ldc) {
  constexpr int row_major = 101;
  constexpr int column_major = 102;
  const auto op = [](int code) { return code >= 111 && code <= 113 ? "NTC"[code - 111] : '?'; };
  Gemm g{clstream::type_of<Element>,
         op(op_a),
         op(op_b),
         int(m),
         int(n),
         int(k),
         value_of<Element>(alpha),
         a,
         int(lda),
         b,
         int(ldb),
         value_of<Element>(beta),
         c,
         int(ldc)};
  // Read by columns, the matrices are transposed, and so is their product if they change places.
  if (int(layout) == row_major)
    g = {g.type, g.op_b, g.op_a, g.n, g.m, g.k, g.alpha, b, g.ldb, a, g.lda, g.beta, c, g.ldc};
  if (int(layout) != row_major && int(layout) != column_major) g.op_a = '?';
  serve<Element, BlasInterface::cblas>(g, {&m, &n, &k, &lda, &ldb, &ldc}, caller, layout, op_a, op_b, m, n, k, alpha, a,
                                       lda, b, ldb, beta, c, ldc);
}

}  // namespace

void clstream::extras::multiply_with_blas(const Gemm& gemm) { CaughtCall::present->multiply(gemm); }

bool clstream::extras::is_call_read_whole() { return CaughtCall::present->is_read_whole(); }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define DEFINE_GEMM(letter, Element, Scalar)                                                                        \
  extern "C" void letter##gemm_(const char* op_a, const char* op_b, const int* m, const int* n, const int* k,       \
                                const Element* alpha, const void* a, const int* lda, const void* b, const int* ldb, \
                                const Element* beta, void* c, const int* ldc, size_t length_a, size_t length_b) {   \
    serve<Element, BlasInterface::fortran>(                                                                         \
        {clstream::type_of<Element>, *op_a, *op_b, *m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc},           \
        {m, n, k, lda, ldb, ldc}, __builtin_return_address(0), op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, \
        ldc, length_a, length_b);                                                                                   \
  }                                                                                                                 \
  extern "C" void cblas_##letter##gemm(int64_t layout, int64_t op_a, int64_t op_b, int64_t m, int64_t n, int64_t k, \
                                       Scalar alpha, const void* a, int64_t lda, const void* b, int64_t ldb,        \
                                       Scalar beta, void* c, int64_t ldc) {                                         \
    serve_cblas<Element>(__builtin_return_address(0), layout, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c,  \
                         ldc);                                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_GEMM(s, float, float)
DEFINE_GEMM(d, double, double)
DEFINE_GEMM(c, std::complex<float>, const void*)
DEFINE_GEMM(z, std::complex<double>, const void*)
