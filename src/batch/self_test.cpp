#include "batch/self_test.hpp"

#include <algorithm>
#include <complex>
#include <random>

#include "programs/self_test.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {
namespace {

// The host would take too long over a larger block, whose kernel differs only in the counts of its loops.
constexpr int longest_tested_side = 256;
constexpr Shape awkward_shape{37, 19, 7};

// Several teams add the same product to one C. The numbers are small and whole, so the sums are exact even in float.
template <class Element>
class KnownBatch {
public:
  explicit KnownBatch(const BatchKernel& kernel)
      : kernel_(kernel),
        shape_(kernel.variant.fixed_shape ? kernel.variant.shape : awkward_shape),
        count_(std::clamp(200'000 / (shape_.m * shape_.n * shape_.k), 3, 70)) {}

  [[nodiscard]] bool is_multiplied_rightly(Stream& stream) const {
    Job job = Job::of_copies(stream, kernel_.variant.type, shape_, kernel_.variant.b_transposed, a_, b_, c_,
                             std::vector<clstream_offsets>(count_));
    kernel_.launch(stream, job);
    return to_host<Element>(stream, job.c.region, c_.size()) == expected_c();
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

  [[nodiscard]] std::vector<Element> expected_c() const {
    const auto [m, n, k] = shape_;
    std::vector<Element> c = c_;
    for (int j = 0; j < n; ++j) {
      for (int l = 0; l < k; ++l) {
        const Element factor = Element(count_) * b_[kernel_.variant.b_transposed ? l * n + j : j * k + l];
        for (int i = 0; i < m; ++i) c[j * m + i] += a_[l * m + i] * factor;
      }
    }
    return c;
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

BatchKernel tested_kernel(Device& device, const Family& family, const Variant& variant, const Tiling& tiling) {
  const BatchKernel kernel(device, family, variant, tiling);
  if (std::max({variant.shape.m, variant.shape.n, variant.shape.k}) > longest_tested_side) return kernel;
  const auto test = variant.type.precision == Precision::fp64 ? multiplies_rightly<double> : multiplies_rightly<float>;
  const Source source = source_of(device, family, variant, tiling);
  if (const auto objection = self_test(device, source, [&](Stream& stream) { return test(stream, kernel); })) {
    fail(CLSTREAM_BUILD_FAILED, "{}{} does not work on {} with the driver {}: {}", source.name, source.options,
         device.hardware().name, device.hardware().driver, *objection);
  }
  return kernel;
}

void test_family(Device& device, const Family& family, ElementType type) {
  const Variant variant{.type = type, .shape = family.size_class({1, 1, 1})};
  tested_kernel(device, family, variant, family.rule(device.hardware(), variant));
}

}  // namespace clstream::core
