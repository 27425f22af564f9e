#include "ops/batch/fence.hpp"

#include "programs/self_test.hpp"

namespace clstream::core {
namespace {

// Matches Arguments in kernels/batch/fence.cl.
struct FenceArguments {
  int64_t first, count;
  int64_t least;
  std::array<int64_t, 3> most;
  int64_t c;
  int64_t element_ints, block_ints;
};

FenceArguments fence_arguments(const Products& products) {
  const auto sizes = block_sizes(products.largest);
  const int64_t least = products.layout.index_base;
  const auto most = [&](int i) { return least + products.capacities[i] - sizes[i]; };
  const auto ints_in = [](size_t bytes) { return static_cast<int64_t>(bytes / sizeof(int)); };
  return {products.records.start,
          products.count(),
          least,
          {most(0), most(1), most(2)},
          ints_in(products.c.region.offset),
          ints_in(products.type.bytes()),
          ints_in(sizes[2] * products.type.bytes())};
}

}  // namespace

Fence::Fence(Device& device)
    : source_(Source::embedded("batch/fence.cl")), kernel_(Kernel::get(device, source_, "fence_entries")) {
  require_self_test(device, source_, [&](Stream& stream) { return confines_rightly(stream); });
}

const Fence& Fence::of(Device& device) {
  return state_of<TriedOnce<Fence>>(device).get([&] { return Fence(device); });
}

void Fence::confine(Scratch& scratch, Products& products) const {
  Stream& stream = scratch.stream();
  const Array copy(scratch.room(products.layout.bytes(), fenced_records));
  const int items = stream.device().hardware().group_items(256);
  kernel_.launch(stream, Grid(parts_in(products.count(), items), items), fence_arguments(products),
                 products.records.buffer(), copy.buffer(), products.c.buffer());
  products.records = copy;
}

bool Fence::confines_rightly(Stream& stream) const {
  const std::vector zeros(4, 0);
  Products products = Products::of_copies(stream, {Precision::fp32}, {1, 1, 1}, false, zeros, zeros, zeros,
                                          {{3, 1, 0}, {-5, 0, 1}, {1, 2, 7}});
  products.capacities = {4, 3, 3};
  Scratch scratch(stream);
  confine(scratch, products);
  return to_host<int>(stream, products.records.region, 9) == std::vector{3, 1, 0, 0, 0, 1, 1, 2, 2} &&
         to_host<int>(stream, products.c.region, 4) == std::vector{0, -1, -1, 0};
}

}  // namespace clstream::core
