// Sweeps by any_length.cl, which is one program for all sets of a precision.
#include <bit>

#include "ops/fft/on_host.hpp"
#include "ops/fft/sweep.hpp"

namespace clstream::core::fft {
namespace {

// How a work-group holds its lines. A CPU takes them in one vector, and a GPU as many as there is room for.
struct GroupShape {
  static constexpr size_t most_lines = 8;
  size_t items, lanes, lines;

  GroupShape(const Device& device, const LineSet& set) {
    const bool is_gpu = device.hardware().is_gpu();
    items = is_gpu ? 128 : 1;
    lanes = is_gpu ? 1 : most_lines;
    lines = std::bit_floor(std::min(local_bytes(device) / bytes_per_line(set), most_lines));
  }

  static size_t bytes_per_line(const LineSet& set) { return 2 * set.length * set.point_bytes(); }

  // A driver may take a little for itself.
  static size_t local_bytes(const Device& device) {
    return std::min<size_t>(device.hardware().local_memory_bytes, 256 << 10) / 16 * 15;
  }
};

Source any_length_source(const LineSet& set, const GroupShape& group) {
  Source source = Source::embedded("fft/any_length.cl", std::array{"access.cl"});
  source.define("ANY_LENGTH", 1).define("IS_DOUBLE", set.is_double).define("ITEMS", group.items);
  return source.define("Lanes", fmt::format("{}{}", set.is_double ? "double" : "float", 2 * group.lanes));
}

class AnyLengthSweep : public Sweep {
public:
  AnyLengthSweep(Device& device, const LineSet& set, Access from, Access to)
      : Sweep(set, from, to),
        group_(device, set),
        forms_{uint32_t(from.form), uint32_t(from.width), uint32_t(to.form), uint32_t(to.width)},
        kernel_(kernel_of(device, any_length_source(set, group_), "transform_lines")),
        roots_(in_precision_of(set, roots_of_unity(set.length), device)) {}

private:
  [[nodiscard]] size_t word_bytes(Access /*access*/) const override { return set_.point_bytes() / 2; }

  void run_at_once(Scratch& scratch, const Launch& launch) const override {
    const auto length = static_cast<uint32_t>(set_.length);
    const auto lines = static_cast<uint32_t>(set_.lines);
    const auto strides = set_.interleaved ? std::array{lines, 1U} : std::array{1U, length};
    enqueue(scratch, kernel_, Grid(ceil_div(lines, group_.lines), group_.items), launch, length, lines, forms_, strides,
            std::countr_zero(group_.lines), roots_,
            Kernel::LocalMemory{group_.lines * GroupShape::bytes_per_line(set_)});
  }

  GroupShape group_;
  std::array<uint32_t, 4> forms_;
  Kernel& kernel_;
  Buffer<std::byte> roots_;
};

}  // namespace

bool fits_any_length_sweep(const Device& device, const LineSet& set) {
  const GroupShape group(device, set);
  return set.is_generated() && group.lines >= group.lanes;
}

std::unique_ptr<const Sweep> any_length_sweep(Device& device, const LineSet& set, Access from, Access to) {
  return std::make_unique<AnyLengthSweep>(device, set, from, to);
}

}  // namespace clstream::core::fft
