#include "ops/gemm/self_test.hpp"

#include <random>

#include "ops/buffer.hpp"
#include "ops/gemm/on_device.hpp"

namespace clstream::core::gemm {
namespace {

using Number = std::complex<double>;

// Small whole numbers, so that the sums are exact even in float.
template <class T>
std::vector<T> drawn(int64_t count, std::minstd_rand& random) {
  std::vector<T> values(count);
  for (T& value : values) {
    value = static_cast<int>(random() % 7) - 3;
    if constexpr (!std::is_floating_point_v<T>) value.imag(static_cast<int>(random() % 7) - 3);
  }
  return values;
}

template <class T>
Number element_of(const std::vector<T>& matrix, char op, int64_t ld, int64_t row, int64_t column) {
  const Number stored = matrix[op == 'N' ? row + column * ld : column + row * ld];
  return op == 'C' ? std::conj(stored) : stored;
}

// C has a row more than is written.
template <class T>
bool multiplies_rightly(Stream& stream, const Kernels& kernels, char op_a, char op_b, int m, int n, int k) {
  Device& device = stream.device();
  std::minstd_rand random;
  const auto a = drawn<T>(m * k, random);
  const auto b = drawn<T>(k * n, random);
  const auto c = drawn<T>((m + 1) * n, random);
  const std::array on_device{Buffer(a, device), Buffer(b, device), Buffer(c, device)};
  const Number alpha(2, std::is_floating_point_v<T> ? 0 : -1);
  const int lda = op_a == 'N' ? m : k;
  const int ldb = op_b == 'N' ? k : n;
  const auto& [on_a, on_b, on_c] = on_device;
  const Gemm g{ElementType::of<T>(), op_a, op_b,        m,   n,           k,           alpha,
               on_a.data(),          lda,  on_b.data(), ldb, 1.0 + alpha, on_c.data(), m + 1};
  multiply_on_device(stream, kernels, g);
  std::vector<Number> expected(c.begin(), c.end());
  for (int64_t at = 0; at < int64_t{m} * n; ++at) {
    Number& sum = expected[at + at / m] *= g.beta;
    for (int l = 0; l < k; ++l)
      sum += alpha * element_of(a, op_a, g.lda, at % m, l) * element_of(b, op_b, g.ldb, l, at / m);
  }
  return std::ranges::equal(on_c.to_vector(stream), expected, {}, [](T found) { return Number(found); });
}

// One has edges in both directions, and the other a depth that is cut into slabs.
template <class T>
bool passes(Stream& stream, const Kernels& kernels) {
  return multiplies_rightly<T>(stream, kernels, 'N', 'C', 69, 67, 13) &&
         multiplies_rightly<T>(stream, kernels, 'C', 'N', 3, 2, 523);
}

}  // namespace

bool multiply_rightly(const Kernels& kernels, ElementType type, Stream& stream) {
  constexpr std::array by_type{passes<float>, passes<double>, passes<std::complex<float>>, passes<Number>};
  return by_type.at(type.index())(stream, kernels);
}

}  // namespace clstream::core::gemm
