#include "ops/proof.hpp"

#include <algorithm>
#include <complex>
#include <random>

#include "runtime/self_test.hpp"
#include "runtime/transfer.hpp"

namespace clstream {
namespace {

// The host would take too long over a larger block, whose kernel differs only in the counts of its loops.
constexpr int longest_proven_side = 256;
constexpr Shape awkward_shape{37, 19, 7};

// Several teams add the same product to one C. The numbers are small and whole, so the sums are exact even in float.
template <class Element>
class KnownBatch {
public:
  explicit KnownBatch(const Plan& plan)
      : plan_(plan),
        shape_(plan.variant.fixed_shape ? plan.variant.shape : awkward_shape),
        count_(std::clamp(200'000 / (shape_.m * shape_.n * shape_.k), 3, 70)) {}

  [[nodiscard]] bool is_multiplied_rightly(Stream& stream) const {
    Job job;
    job.type = plan_.variant.type;
    job.transposed_up_to = plan_.variant.b_transposed ? Batch::b_always_transposed : Batch::b_never_transposed;
    job.a = Array(to_device(stream, a_));
    job.b = Array(to_device(stream, b_));
    job.c = Array(to_device(stream, c_));
    job.records = Array(to_device(stream, std::vector<clstream_offsets>(count_)));
    job.layout.count = count_;
    job.smallest = job.largest = job.typical = shape_;
    plan_.run(stream, job);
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
        const Element factor = Element(count_) * b_[plan_.variant.b_transposed ? l * n + j : j * k + l];
        for (int i = 0; i < m; ++i) c[j * m + i] += a_[l * m + i] * factor;
      }
    }
    return c;
  }

  const Plan& plan_;
  Shape shape_;
  int count_;
  std::minstd_rand random_;
  std::vector<Element> a_ = draw(shape_.m * shape_.k);
  std::vector<Element> b_ = draw(shape_.k * shape_.n);
  std::vector<Element> c_ = draw(shape_.m * (shape_.n + 1));  // the last column must stay as it is
};

template <class Real>
bool multiplies_rightly(Stream& stream, const Plan& plan) {
  if (plan.variant.type.components == 1) return KnownBatch<Real>(plan).is_multiplied_rightly(stream);
  return KnownBatch<std::complex<Real>>(plan).is_multiplied_rightly(stream);
}

}  // namespace

Plan proven_plan(Device& device, const Family& family, const Variant& variant, const Tiling& tiling) {
  const Plan plan(device, family, variant, tiling);
  if (std::max({variant.shape.m, variant.shape.n, variant.shape.k}) > longest_proven_side) return plan;
  const auto test = variant.type.precision == Precision::fp64 ? multiplies_rightly<double> : multiplies_rightly<float>;
  const Source source = family.source(device, variant, tiling);
  if (const auto objection = self_test(device, source, [&](Stream& stream) { return test(stream, plan); })) {
    fail(CLSTREAM_BUILD_FAILED, "{}{} does not work on {} with the driver {}: {}", source.name, source.options,
         device.hardware().name, device.hardware().driver, *objection);
  }
  return plan;
}

}  // namespace clstream
