#include "gemm/self_test.hpp"

#include <random>

#include "gemm/on_device.hpp"

namespace clstream::extras {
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
bool multiplies_rightly(clstream_device* device, const GemmKernels& kernels, char op_a, char op_b, int m, int n,
                        int k) {
  std::minstd_rand random;
  const auto a = drawn<T>(m * k, random);
  const auto b = drawn<T>(k * n, random);
  const auto c = drawn<T>((m + 1) * n, random);
  const std::array on_device{Buffer(a, device), Buffer(b, device), Buffer(c, device)};
  const Number alpha(2, std::is_floating_point_v<T> ? 0 : -1);
  const Gemm g{type_of<T>,
               op_a,
               op_b,
               m,
               n,
               k,
               alpha,
               on_device[0].data(),
               op_a == 'N' ? m : k,
               on_device[1].data(),
               op_b == 'N' ? k : n,
               1.0 + alpha,
               on_device[2].data(),
               m + 1};
  const Stream stream("self-test", 0, device);
  multiply_on_device(device, stream.get(), kernels, g);
  std::vector<Number> expected(c.begin(), c.end());
  for (int64_t at = 0; at < int64_t{m} * n; ++at) {
    Number& sum = expected[at + at / m] *= g.beta;
    for (int l = 0; l < k; ++l)
      sum += alpha * element_of(a, op_a, g.lda, at % m, l) * element_of(b, op_b, g.ldb, l, at / m);
  }
  return std::ranges::equal(on_device[2].to_vector(stream), expected, {}, [](T found) { return Number(found); });
}

// One has edges in both directions, and the other a depth that is cut into slabs.
template <class T>
bool passes(clstream_device* device, const GemmKernels& kernels) {
  return multiplies_rightly<T>(device, kernels, 'N', 'C', 69, 67, 13) &&
         multiplies_rightly<T>(device, kernels, 'C', 'N', 3, 2, 523);
}

}  // namespace

void test_kernels(clstream_device* device, clstream_type type, const GemmKernels& kernels) {
  constexpr std::array by_type{passes<float>, passes<double>, passes<std::complex<float>>, passes<Number>};
  if (by_type.at(type - 1)(device, kernels)) return;
  fail(CLSTREAM_BUILD_FAILED, "the GEMM's kernels gave a wrong result in their self-test on {}",
       device_info(device).name);
}

}  // namespace clstream::extras
