// The launch and the self-test of kernels/vectors/combine.cl.
#include <cmath>

#include "ops/vectors/real_results.hpp"
#include "ops/vectors/typed_pointer.hpp"
#include "ops/vectors/walk.hpp"
#include "programs/self_test.hpp"

namespace clstream::core {
namespace {

// Match Place and Factor in kernels/vectors/factor.h.
struct KernelPlace {
  int64_t start, components;
};
struct KernelFactor {
  std::array<std::byte, 16> mantissa;
  int64_t exponent;
  KernelPlace times, over;
};

// A factor's `times` or `over`.
struct DeviceNumber {
  Array array{};
  int components = 0;  // if there is none

  [[nodiscard]] KernelPlace for_kernel() const { return {array.start, components}; }
};

// The power of two to take out of a value, for the rest to be a normal number of the type. Nearly always it is 0.
int excess_exponent(clstream_scalar value, ElementType type) {
  const double size = std::max(std::abs(value.real), std::abs(value.imag));
  const bool fits = type.precision == Precision::fp64 || std::isnormal(static_cast<float>(size));
  return fits || size == 0 || !std::isfinite(size) ? 0 : std::ilogb(size);
}

struct Factor {
  clstream_scalar value;
  DeviceNumber times{}, over{};

  [[nodiscard]] KernelFactor for_kernel(ElementType type) const {
    const int exponent = excess_exponent(value, type);
    return {type.scalar_bytes({std::ldexp(value.real, -exponent), std::ldexp(value.imag, -exponent)}), exponent,
            times.for_kernel(), over.for_kernel()};
  }
};

DeviceNumber located_number(const Device& device, const Vectors& vectors, const void* pointer, const char* role) {
  if (pointer == nullptr || vectors.count == 0) return {};
  ElementType type = vectors.type;
  if (const auto typed = TypedPointer::decoded(pointer)) {
    pointer = typed->pointer;
    type = element_type(typed->type);
    require(pointer != nullptr,
            "{} was not made from an aligned device pointer and a clstream_type: it may be null, or host memory", role);
    require(type.precision == vectors.type.precision && type.components <= vectors.type.components,
            "{} is a {}, but the vectors are {}", role, type.name(), vectors.type.name());
  } else {
    require(
        type.components == 1 || !state_of<RealResults>(device).has(pointer),
        "{} {} is where a real result was put, but would be read as a {}: give its type with clstream_factor_element",
        role, pointer, type.name());
  }
  Array found(device, pointer, type.real_bytes(), type.bytes(), role);
  require(!rows_of({pointer}, type, 1).overlap(rows_of(vectors.y, vectors.type, vectors.count)),
          "{} {} lies in the vector at {}, which is written", role, pointer, vectors.y.start);
  return {std::move(found), type.components};
}

Factor located_factor(const Device& device, const Vectors& vectors, const clstream_factor& given, const char* name) {
  vectors.type.require_fits(given.value, name);
  return {given.value, located_number(device, vectors, given.times, "a factor's `times`"),
          located_number(device, vectors, given.over, "a factor's `over`")};
}

void launch_combine(Kernel& kernel, Stream& stream, Operands operands, const Factor& alpha, const Factor& beta) {
  constexpr int most_groups = 1 << 20;
  const Grid grid = operands.divide(stream.device().hardware(), most_groups);
  kernel.launch(stream, grid, operands.walk, alpha.for_kernel(operands.type), beta.for_kernel(operands.type),
                operands.x.buffer(), operands.y.buffer(), alpha.times.array.buffer_or_null(),
                alpha.over.array.buffer_or_null(), beta.times.array.buffer_or_null(), beta.over.array.buffer_or_null());
}

// With x = y, and an alpha of 2 times the last element over the first.
bool combines_rightly(Kernel& kernel, Stream& stream, ElementType type) {
  const Operands operands = Operands::known(stream, type);
  const size_t reals = Operands::known_count * type.components;
  Array last = operands.x;
  last.start = static_cast<int64_t>(reals) - type.components;
  launch_combine(kernel, stream, operands, {{2, 0}, {last, type.components}, {operands.x, type.components}}, {{-4, 0}});
  std::vector<double> expected = reals_of(stream, operands.x, type, reals);
  for (double& real : expected) real *= 2;
  return reals_of(stream, operands.y, type, reals) == expected;
}

Kernel& combine_kernel(Device& device, ElementType type) {
  struct Kernels : GrowingMap<ElementType, TriedOnce<Kernel*>> {};
  return *state_of<Kernels>(device)[type].get([&] {
    const Source source =
        vector_source(device.hardware(), type, "vectors/combine.cl", std::array{"vectors.h", "factor.h"});
    return &self_tested_kernel(device, source, "vector_combine",
                               [&](Kernel& kernel, Stream& stream) { return combines_rightly(kernel, stream, type); });
  });
}

}  // namespace

void build_combine_kernel(Device& device, ElementType type) { combine_kernel(device, type); }

void combine(Stream& stream, const Vectors& vectors, const clstream_factor& alpha, const clstream_factor& beta) {
  Device& device = stream.device();
  const auto& [type, count, x, y] = vectors;
  const Operands operands = Operands::of(device, vectors);
  const Factor of_x = located_factor(device, vectors, alpha, "alpha");
  const Factor of_y = located_factor(device, vectors, beta, "beta");
  if (count == 0) return;
  require((x.start == y.start && x.stride == y.stride) || !rows_of(x, type, count).overlap(rows_of(y, type, count)),
          "x at {} and y at {} overlap, with {} elements and strides of {} and {}", x.start, y.start, count, x.stride,
          y.stride);
  launch_combine(combine_kernel(device, type), stream, operands, of_x, of_y);
}

}  // namespace clstream::core
