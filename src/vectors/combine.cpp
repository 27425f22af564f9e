// The launch and the self-test of kernels/combine.cl.
#include "programs/self_test.hpp"
#include "vectors/walk.hpp"

namespace clstream::core {
namespace {

// Matches Factor in kernels/combine.cl.
struct KernelFactor {
  std::array<std::byte, 16> value;
  int64_t times, over;
};

struct Factor {
  clstream_scalar value;
  Array times{}, over{};

  [[nodiscard]] KernelFactor for_kernel(ElementType type) const {
    const auto place = [](const Array& array) { return array.region.allocation ? array.start : -1; };
    return {type.scalar_bytes(value), place(times), place(over)};
  }
};

Factor located_factor(const Device& device, const Vectors& vectors, const clstream_factor& given, const char* name) {
  const ElementType type = vectors.type;
  type.require_fits(given.value, name);
  const auto element = [&](const void* pointer, const char* role) -> Array {
    if (pointer == nullptr || vectors.count == 0) return {};
    Array found(device, pointer, type.real_bytes(), type.bytes(), role);
    require(!rows_of({pointer}, type, 1).overlap(rows_of(vectors.y, type, vectors.count)),
            "{} {} lies in the vector at {}, which is written", role, pointer, vectors.y.start);
    return found;
  };
  return {given.value, element(given.times, "a factor's `times`"), element(given.over, "a factor's `over`")};
}

void launch_combine(Kernel& kernel, Stream& stream, Operands operands, const Factor& alpha, const Factor& beta) {
  constexpr int most_groups = 1 << 20;
  const Grid grid = operands.divide(stream.device().hardware(), most_groups);
  kernel.launch(stream, grid, operands.walk, alpha.for_kernel(operands.type), beta.for_kernel(operands.type),
                operands.x.buffer(), operands.y.buffer(), alpha.times.buffer_or_null(), alpha.over.buffer_or_null(),
                beta.times.buffer_or_null(), beta.over.buffer_or_null());
}

// With x = y, and an alpha of 2 times the last element over the first.
bool combines_rightly(Kernel& kernel, Stream& stream, ElementType type) {
  const Operands operands = Operands::known(stream, type);
  const size_t reals = Operands::known_count * type.components;
  Array last = operands.x;
  last.start = static_cast<int64_t>(reals) - type.components;
  launch_combine(kernel, stream, operands, {{2, 0}, last, operands.x}, {{-4, 0}});
  std::vector<double> expected = reals_of(stream, operands.x, type, reals);
  for (double& real : expected) real *= 2;
  return reals_of(stream, operands.y, type, reals) == expected;
}

Kernel& combine_kernel(Device& device, ElementType type) {
  struct Kernels : GrowingMap<ElementType, TriedOnce<Kernel*>> {};
  return *state_of<Kernels>(device)[type].get([&] {
    const Source source = vector_source(device.hardware(), type, "combine.cl", std::array{"vectors.h"});
    return &self_tested_kernel(device, source, "vector_combine",
                               [&](Kernel& kernel, Stream& stream) { return combines_rightly(kernel, stream, type); });
  });
}

}  // namespace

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
