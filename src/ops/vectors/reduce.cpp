// The launch and the self-test of kernels/vectors/reduce.cl.
#include <cmath>

#include "ops/vectors/real_results.hpp"
#include "ops/vectors/walk.hpp"
#include "programs/self_test.hpp"

namespace clstream::core {
namespace {

constexpr int most_reducing_groups = 2048;
constexpr int most_state_words = 6;
static_assert(1 + most_reducing_groups * most_state_words <= Scratch::counter_count);

void launch_reduce(Kernel& kernel, Scratch& scratch, Operands operands, const Array& result, const Array& index) {
  Stream& stream = scratch.stream();
  const Hardware& hardware = stream.device().hardware();
  // On a CPU, many groups keep each sum short, and so its error small.
  const int groups =
      hardware.is_cpu() ? most_reducing_groups : std::min(8 * hardware.compute_units, most_reducing_groups);
  const Grid grid = operands.divide(hardware, groups);
  kernel.launch(stream, grid, operands.walk, operands.x.buffer_or_null(), operands.y.buffer_or_null(),
                scratch.counters(), result, index.buffer_or_null(),
                index.region.allocation ? index.start : int64_t{-1});
}

// Twice, since each run must leave the counters at 0.
bool reduces_rightly(Kernel& kernel, Stream& stream, Reduction reduction, ElementType type) {
  constexpr int ones = Operands::known_count / 2;
  const std::array<double, 5> by_reduction{ones + 3, ones + 9, ones + 9, std::sqrt(ones + 9.0), 3};
  const double expected = by_reduction.at(static_cast<size_t>(reduction));
  const Operands operands = Operands::known(stream, type);
  Scratch scratch(stream);
  for (int run = 0; run < 2; ++run) {
    const Array result(to_device(stream, std::vector(2, 0.0)));
    launch_reduce(kernel, scratch, operands, result, {});
    if (!(std::abs(reals_of(stream, result, type, 1)[0] - expected) < 1e-6 * expected)) return false;
  }
  return true;
}

Kernel& reduce_kernel(Device& device, Reduction reduction, ElementType type) {
  using Kernels = GrowingMap<std::pair<Reduction, ElementType>, TriedOnce<Kernel*>>;
  return *state_of<Kernels>(device)[{reduction, type}].get([&] {
    constexpr std::array macros{"SUM", "DOT", "CONJUGATE_DOT", "NORM", "LARGEST"};
    Source source =
        vector_source(device.hardware(), type, "vectors/reduce.cl", std::array{"vectors.h", "reductions.h"});
    source.define(macros.at(static_cast<size_t>(reduction)), 1);
    return &self_tested_kernel(device, source, "vector_reduce", [&](Kernel& kernel, Stream& stream) {
      return reduces_rightly(kernel, stream, reduction, type);
    });
  });
}

// Where a kernel leaves a result. One for the host gets there through a slot of the stream's scratch memory.
class Destination {
public:
  static constexpr size_t slot_bytes = 16;

  Destination(const Device& device, void* pointer, size_t word_bytes, size_t bytes, std::string_view role)
      : word_bytes_(word_bytes), bytes_(bytes) {
    if (is_device_address(pointer)) {
      array_ = Array(device, pointer, word_bytes, bytes, role);
    } else if (pointer != nullptr) {
      check_host_range(pointer, bytes, role);
      host_ = pointer;
    }
  }

  const Array& on_device(Scratch& scratch, size_t slot) {
    if (host_ != nullptr) array_ = Array(scratch.room(2 * slot_bytes).advanced(slot * slot_bytes), word_bytes_);
    return array_;
  }

  void deliver(Stream& stream) const {
    if (host_ != nullptr) download(stream, host_, array_.region, bytes_);
  }

private:
  size_t word_bytes_, bytes_;
  void* host_ = nullptr;
  Array array_;
};

}  // namespace

void reduce(Stream& stream, Reduction reduction, const Vectors& vectors, void* result, long long* index) {
  Device& device = stream.device();
  const ElementType type = vectors.type;
  const Operands operands = Operands::of(device, vectors);
  require(result != nullptr, "the pointer for the result is null");
  const bool is_real = reduction == Reduction::norm || reduction == Reduction::largest;
  Destination value(device, result, type.real_bytes(), is_real ? type.real_bytes() : type.bytes(), "the result");
  Destination place(device, index, sizeof *index, sizeof *index, "the index");
  if (reduction == Reduction::conjugate_dot && type.components == 1) reduction = Reduction::dot;
  Kernel& kernel = reduce_kernel(device, reduction, type);
  if (is_device_address(result)) state_of<RealResults>(device).note(result, is_real || type.components == 1);
  Scratch scratch(stream);
  launch_reduce(kernel, scratch, operands, value.on_device(scratch, 0), place.on_device(scratch, 1));
  value.deliver(stream);
  place.deliver(stream);
}

}  // namespace clstream::core
