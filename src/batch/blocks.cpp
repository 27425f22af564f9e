#include "batch/blocks.hpp"

#include <algorithm>

#include "base/settings.hpp"
#include "programs/kernel.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {
namespace {

int items_per_block(const Hardware& hardware) { return hardware.is_cpu() ? 1 : hardware.group_items(64); }

struct BlockKernels {
  GrowingMap<ElementType, TriedOnce<Kernel*>> transpose, norms;
};

Kernel& transpose_kernel(Device& device, ElementType type) {
  return *state_of<BlockKernels>(device).transpose[type].get([&] {
    Source source =
        Source::embedded("transpose.cl").define("WORD", type.precision == Precision::fp64 ? "ulong" : "uint");
    return &Kernel::get(device, source.define("COMPONENTS", type.components), "transpose_blocks");
  });
}

Kernel& norms_kernel(Device& device, ElementType type) {
  return *state_of<BlockKernels>(device).norms[type].get([&] {
    Source source = Source::embedded("norms.cl").define("REAL", real_name(type.precision));
    source.define("COMPONENTS", type.components).define("SUM", device.hardware().fp64 ? "double" : "float");
    return &Kernel::get(device, source.define("ITEMS", items_per_block(device.hardware())), "squared_norms");
  });
}

Array list_of(Stream& stream, const void* pointer, int count, std::string_view role) {
  static_assert(sizeof(int) == sizeof(float));
  return {stream.device(), pointer, sizeof(int), sizeof(int) * count, role};
}

void check_blocks(Stream& stream, const Array& offsets, const std::vector<int>& sizes, size_t capacity) {
  const auto starts = to_host<int>(stream, offsets.region, sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) {
    require(starts[i] >= 0 && sizes[i] >= 0 && std::cmp_less_equal(int64_t{starts[i]} + sizes[i], capacity),
            "block {} (counting from 0) is out of range: it has {} elements at offset {}, but the allocation has {} "
            "from the pointer on",
            i, sizes[i], starts[i], capacity);
  }
}

}  // namespace

void transpose_blocks(Stream& stream, ElementType type, int m, int n, void* data, const int* offsets, int count) {
  require_count(count);
  if (count == 0) return;
  require(is_valid_block(m, n), "the blocks are {} x {}: dimensions must be positive, with at most {} elements", m, n,
          max_block_elements);
  Device& device = stream.device();
  const size_t block_bytes = type.bytes() * m * n;
  const Array blocks(device, data, type.real_bytes(), block_bytes, "the data");
  const Array list = list_of(stream, offsets, count, "the list of offsets");
  if (settings().check) check_blocks(stream, list, std::vector(count, m * n), blocks.region.bytes() / type.bytes());
  if (m == 1 || n == 1) return;
  constexpr size_t scratch_bytes = 8 << 20;
  const size_t most_groups = std::min(count, (device.hardware().is_cpu() ? 4 : 32) * device.hardware().compute_units);
  const size_t groups = std::clamp<size_t>(scratch_bytes / block_bytes, 1, most_groups);
  Grid grid(groups, items_per_block(device.hardware()));
  if (has_timeline()) grid.shape = fmt::format("{}x{} {}, {} blocks", m, n, type.name(), count);
  Kernel& kernel = transpose_kernel(device, type);
  const Workspace::Claim claim(stream.workspace());
  kernel.launch(stream, grid, blocks.buffer(), blocks.start, list.buffer(), list.start, count, m, n,
                stream.workspace().scratch(groups * block_bytes).buffer());
}

void squared_norms(Stream& stream, ElementType type, const void* data, const int* offsets, const int* sizes, int count,
                   float* norms) {
  require_count(count);
  if (count == 0) return;
  Device& device = stream.device();
  require_support(device, type);
  const Array blocks(device, data, type.real_bytes(), 0, "the data");
  const Array starts = list_of(stream, offsets, count, "the list of offsets");
  const Array lengths = list_of(stream, sizes, count, "the list of sizes");
  const Array results = list_of(stream, norms, count, "the list of norms");
  if (settings().check) {
    check_blocks(stream, starts, to_host<int>(stream, lengths.region, count), blocks.region.bytes() / type.bytes());
  }
  norms_kernel(device, type)
      .launch(stream, Grid(count, items_per_block(device.hardware())), blocks.buffer(), blocks.start, starts.buffer(),
              starts.start, lengths.buffer(), lengths.start, results.buffer(), results.start);
}

}  // namespace clstream::core
