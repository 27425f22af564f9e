#include "ops/batch/self_test.hpp"

#include <algorithm>
#include <complex>
#include <random>

#include "programs/self_test.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {
namespace {

constexpr Shape awkward_shape{37, 19, 7};

// Several teams add the same product to one C. The numbers are small and whole, so the sums are exact even in float.
template <class Element>
class KnownBatch {
public:
  explicit KnownBatch(const BatchKernel& kernel)
      : kernel_(kernel),
        shape_(kernel.variant.fixed_shape ? kernel.variant.shape : awkward_shape),
        count_(std::clamp<int64_t>(200'000 / (int64_t{shape_.m} * shape_.n * shape_.k), 3, 70)) {}

  [[nodiscard]] bool is_multiplied_rightly(Stream& stream) const {
    Products products = Products::of_copies(stream, kernel_.variant.type, shape_, kernel_.variant.b_transposed, a_, b_,
                                            c_, std::vector<clstream_offsets>(count_));
    kernel_.launch(stream, products);
    return is_right(to_host<Element>(stream, products.c.region, c_.size()));
  }

private:
  std::vector<Element> draw(int count) {
    const auto small = [&] { return static_cast<int>(random_() % 7) - 3; };
    std::vector<Element> values(count);
    for (Element& value : values) {
      value = small();
      if constexpr (!std::is_floating_point_v<Element>) value.imag(small());
    }
    return values;
  }

  // Both sides are multiplied by a random vector, which takes the host no longer than reading the blocks.
  [[nodiscard]] bool is_right(const std::vector<Element>& c) const {
    using Exact = std::complex<double>;
    const auto [m, n, k] = shape_;
    std::minstd_rand random;
    std::vector<Exact> b_weighted(k);
    std::vector<Exact> residue(m);
    for (int j = 0; j <= n; ++j) {
      const double weight = 1 + random() % 1021;
      for (int i = 0; i < m; ++i) residue[i] += weight * (Exact(c[j * m + i]) - Exact(c_[j * m + i]));
      for (int l = 0; l < k && j < n; ++l)
        b_weighted[l] += weight * Exact(b_[kernel_.variant.b_transposed ? l * n + j : j * k + l]);
    }
    for (int l = 0; l < k; ++l) {
      for (int i = 0; i < m; ++i) residue[i] -= 1.0 * count_ * Exact(a_[l * m + i]) * b_weighted[l];
    }
    return residue == std::vector<Exact>(m);
  }

  const BatchKernel& kernel_;
  Shape shape_;
  int count_;
  std::minstd_rand random_;
  std::vector<Element> a_ = draw(shape_.m * shape_.k);
  std::vector<Element> b_ = draw(shape_.k * shape_.n);
  std::vector<Element> c_ = draw(shape_.m * (shape_.n + 1));  // the last column must stay as it is
};

template <class Real>
bool multiplies_rightly(Stream& stream, const BatchKernel& kernel) {
  if (kernel.variant.type.components == 1) return KnownBatch<Real>(kernel).is_multiplied_rightly(stream);
  return KnownBatch<std::complex<Real>>(kernel).is_multiplied_rightly(stream);
}

}  // namespace

bool can_be_tested(Shape s) {
  return std::max({int64_t{s.m} * s.k, int64_t{s.k} * s.n, int64_t{s.m} * s.n}) <= 1 << 22;
}

BatchKernel tested_kernel(Device& device, const Family& family, const Variant& variant, const Tiling& tiling) {
  const BatchKernel kernel(device, family, variant, tiling);
  const auto test = variant.type.precision == Precision::fp64 ? multiplies_rightly<double> : multiplies_rightly<float>;
  require_self_test(device, source_of(device, family, variant, tiling),
                    [&](Stream& stream) { return test(stream, kernel); });
  return kernel;
}

void test_family(Device& device, const Family& family, ElementType type) {
  const Variant variant{.type = type, .shape = family.size_class({1, 1, 1})};
  tested_kernel(device, family, variant, family.rule(device.hardware(), variant));
}

}  // namespace clstream::core
