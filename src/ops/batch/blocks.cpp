#include "ops/batch/blocks.hpp"

#include <algorithm>
#include <numeric>

#include "base/settings.hpp"
#include "ops/batch/batch.hpp"
#include "programs/kernel.hpp"
#include "programs/self_test.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {
namespace {

int items_per_block(const Hardware& hardware) { return hardware.is_cpu() ? 1 : hardware.group_items(64); }

// The blocks of a call, on the device.
struct Blocks {
  ElementType type;
  Array data, offsets;
  int count;
};

void launch_over_blocks(Kernel& kernel, Stream& stream, Grid grid, const Blocks& blocks, int m, int n,
                        const auto&... more) {
  if (has_timeline()) grid.shape = fmt::format("{}x{} {}, {} blocks", m, n, blocks.type.name(), blocks.count);
  kernel.launch(stream, grid, blocks.data, blocks.offsets, m, n, more...);
}

size_t padded_bytes(ElementType type, int m, int n) { return type.bytes() * (m | 1) * n; }

// Half is left, for the driver and for other groups. On a CPU it is only more global memory.
bool fits_local_memory(const Hardware& hardware, const Blocks& blocks, int m, int n) {
  constexpr int most_groups = 1 << 22;  // whose items AMD's GPUs can still count
  return !hardware.is_cpu() && blocks.count <= most_groups &&
         padded_bytes(blocks.type, m, n) <= hardware.local_memory_bytes / 2;
}

void transpose_in_local_memory(Kernel& kernel, Stream& stream, const Blocks& blocks, int m, int n) {
  constexpr int elements_per_item = 4;
  const int items = stream.device().hardware().group_items(std::clamp(m * n / elements_per_item, 64, 256));
  launch_over_blocks(kernel, stream, Grid(blocks.count, items), blocks, m, n,
                     Kernel::LocalMemory{padded_bytes(blocks.type, m, n)});
}

void transpose_in_scratch(Kernel& kernel, Stream& stream, const Blocks& blocks, int m, int n) {
  constexpr size_t scratch_bytes = 32 << 20;
  const Hardware& hardware = stream.device().hardware();
  const size_t block_bytes = blocks.type.bytes() * m * n;
  const size_t most_groups = std::min(blocks.count, 4 * hardware.compute_units);
  const size_t groups = std::clamp<size_t>(scratch_bytes / block_bytes, 1, most_groups);
  const Grid grid(groups, hardware.is_cpu() ? 1 : hardware.group_items(256));
  Scratch scratch(stream);
  launch_over_blocks(kernel, stream, grid, blocks, m, n, blocks.count, scratch.room(groups * block_bytes).buffer());
}

void launch_transposes(Kernel& kernel, bool in_local_memory, Stream& stream, const Blocks& blocks, int m, int n) {
  (in_local_memory ? transpose_in_local_memory : transpose_in_scratch)(kernel, stream, blocks, m, n);
}

void launch_norms(Kernel& kernel, Stream& stream, const Blocks& blocks, const Array& sizes, const Array& norms) {
  kernel.launch(stream, Grid(blocks.count, items_per_block(stream.device().hardware())), blocks.data.buffer(),
                blocks.data.start, blocks.offsets, sizes, norms);
}

// Two blocks of small whole numbers, with an element before each.
template <class Real>
class KnownBlocks {
public:
  KnownBlocks(Stream& stream, ElementType type) : stream_(stream), reals_((2 * m * n + 2) * type.components) {
    for (size_t i = 0; i < reals_.size(); ++i) reals_[i] = static_cast<Real>(i * i % 101);
    blocks_ = {type, Array(to_device(stream, reals_)), Array(to_device(stream, offsets_)), 2};
  }

  bool are_transposed_rightly(Kernel& kernel, bool in_local_memory) {
    launch_transposes(kernel, in_local_memory, stream_, blocks_, m, n);
    std::vector<Real> expected = reals_;
    const int width = blocks_.type.components;
    for (const int offset : offsets_) {
      for (int i = 0; i < m * n; ++i)
        std::copy_n(&reals_[(offset + i) * width], width, &expected[(offset + i % m * n + i / m) * width]);
    }
    return to_host<Real>(stream_, blocks_.data.region, reals_.size()) == expected;
  }

  bool have_right_norms(Kernel& kernel) {
    const std::vector sizes{3, m * n};
    std::vector<float> expected(sizes.size());
    const Array norms(to_device(stream_, expected));
    launch_norms(kernel, stream_, blocks_, Array(to_device(stream_, sizes)), norms);
    for (size_t i = 0; i < sizes.size(); ++i) {
      const Real* block = &reals_[offsets_[i] * blocks_.type.components];
      expected[i] = std::inner_product(block, block + sizes[i] * blocks_.type.components, block, Real(0));
    }
    return to_host<float>(stream_, norms.region, expected.size()) == expected;
  }

private:
  static constexpr int m = 6, n = 19;

  Stream& stream_;
  std::vector<Real> reals_;
  std::vector<int> offsets_{m * n + 2, 1};
  Blocks blocks_{};
};

Kernel* tested(Device& device, ElementType type, const Source& source, const char* name, const auto& test) {
  return &self_tested_kernel(device, source, name, [&](Kernel& kernel, Stream& stream) {
    return type.precision == Precision::fp64 ? test(KnownBlocks<double>(stream, type), kernel)
                                             : test(KnownBlocks<float>(stream, type), kernel);
  });
}

struct BlockKernels {
  GrowingMap<std::pair<ElementType, bool>, TriedOnce<Kernel*>> transpose;
  GrowingMap<ElementType, TriedOnce<Kernel*>> norms;
};

Kernel& transpose_kernel(Device& device, ElementType type, bool in_local_memory) {
  return *state_of<BlockKernels>(device).transpose[{type, in_local_memory}].get([&] {
    Source source = Source::embedded("batch/transpose.cl").define("COMPONENTS", type.components);
    source.define("WORD", type.precision == Precision::fp64 ? "ulong" : "uint")
        .define("IN_LOCAL_MEMORY", in_local_memory);
    return tested(device, type, source, "transpose_blocks",
                  [&](auto known, Kernel& kernel) { return known.are_transposed_rightly(kernel, in_local_memory); });
  });
}

Kernel& norms_kernel(Device& device, ElementType type) {
  return *state_of<BlockKernels>(device).norms[type].get([&] {
    Source source = Source::embedded("batch/norms.cl").define("REAL", real_name(type.precision));
    source.define("COMPONENTS", type.components).define("SUM", device.hardware().fp64 ? "double" : "float");
    source.define("ITEMS", items_per_block(device.hardware()));
    return tested(device, type, source, "squared_norms",
                  [](auto known, Kernel& kernel) { return known.have_right_norms(kernel); });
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

void build_block_kernels(Device& device, ElementType type) {
  transpose_kernel(device, type, !device.hardware().is_cpu());
  norms_kernel(device, type);
}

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
  const Blocks all{type, blocks, list, count};
  const bool in_local_memory = fits_local_memory(device.hardware(), all, m, n);
  launch_transposes(transpose_kernel(device, type, in_local_memory), in_local_memory, stream, all, m, n);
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
  launch_norms(norms_kernel(device, type), stream, {type, blocks, starts, count}, lengths, results);
}

}  // namespace clstream::core
