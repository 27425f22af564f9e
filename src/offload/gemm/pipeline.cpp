// A block of C stays on the device while slices of A and B arrive, each during the product of the one before.
// The device never sees the host's C: its product is added as it comes back, so a failure loses nothing.
#include "offload/gemm/pipeline.hpp"

#include "base/settings.hpp"
#include "offload/gemm/on_host.hpp"
#include "offload/launcher.hpp"
#include "offload/staging.hpp"
#include "ops/buffer.hpp"
#include "ops/gemm/on_device.hpp"

namespace clstream::core::gemm {
namespace {

constexpr int64_t least_slice_bytes = 16 << 20;
constexpr int64_t least_slice_depth = 1024;  // or updating C takes as long as the product
constexpr int64_t most_kept_bytes = 256 << 20;

Route route_of(const Matrix& matrix) { return Route::in_parcels(matrix.as_rows()); }

class Pipeline {
public:
  explicit Pipeline(Device& device) : device_(device), products_(device, "GEMM"), copies_(device, "GEMM copies") {}

  // Leaves alpha op(A) op(B) on the device.
  void form_product(const Gemm& block, int64_t most_slice_bytes, const ForEach& threads) {
    const auto element_bytes = static_cast<int64_t>(block.type.bytes());
    const int64_t line_bytes = (block.m + block.n) * element_bytes;
    const int64_t wanted = std::max(least_slice_bytes / line_bytes, least_slice_depth);
    const int64_t depth = even_part(block.k, std::clamp<int64_t>(most_slice_bytes / line_bytes, 1, wanted));
    std::byte* const c = product_.room(block.m * block.n * element_bytes, device_).data();
    const Staging staging(*copies_, threads);
    for (int64_t l = 0; l < block.k; l += depth) {
      Slice& slice = slices_[l / depth % slices_.size()];
      const Gemm piece = block.depths(l, depth);
      std::byte* const a = slice.memory.room(depth * line_bytes, device_).data();
      std::byte* const b = a + piece.m * piece.k * element_bytes;
      copies_->wait_for(slice.consumed);
      staging.upload(route_of(piece.stored_a()), a);
      staging.upload(route_of(piece.stored_b()), b);
      products_->wait_for(copies_->mark());
      multiply_on_device(*products_, {piece.type, piece.op_a, piece.op_b, piece.m, piece.n, piece.k, piece.alpha, a,
                                      piece.stored_a().rows, b, piece.stored_b().rows, l == 0 ? 0.0 : 1.0, c, piece.m});
      slice.consumed = products_->mark();
    }
  }

  // Takes each column off `block` as it is done.
  void add_product(Gemm& block, const ForEach& threads) {
    const auto add = [type = block.type, beta = block.beta](std::byte* c, const std::byte* product, size_t bytes) {
      update_elements(type, c, bytes, beta, product);
    };
    const auto take_off = [&](Parcel done) { block = block.columns(static_cast<int64_t>(done.count), block.n); };
    products_->sync();
    Staging(*copies_, threads)
        .download(route_of(block.stored_c()), product_.data(), {.merge = add, .merged = take_off});
  }

  void shed_large_buffers() {
    for (Buffer<std::byte>* memory : {&product_, &slices_[0].memory, &slices_[1].memory}) {
      if (memory->size() > most_kept_bytes) *memory = {};
    }
  }

private:
  struct Slice {
    Buffer<std::byte> memory;
    Marker consumed;
  };

  Device& device_;
  OpenStream products_, copies_;
  std::array<Slice, 2> slices_;
  Buffer<std::byte> product_;
};

// An eighth of what is free is within every driver's limit for one allocation, and leaves room for slices and scratch.
// But the size decides where sums are cut, and what is free depends on other threads and ranks.
int64_t most_block_bytes(const Device& device) {
  const size_t ranks = std::clamp(world_size().value_or(1), 16, 256);
  const bool needs_same_bits = is_reproducible() || world_rank();
  const size_t bytes = needs_same_bits ? device.hardware().memory_bytes / (4 * ranks) : available_bytes(device) / 8;
  return static_cast<int64_t>(std::clamp<size_t>(bytes, 1 << 16, size_t{4} << 30));
}

// Halves the longer side of the first piece until that fits.
void cut_front(std::deque<Gemm>& pieces, int64_t most_bytes) {
  constexpr int64_t longest_side = 1 << 16;
  while (true) {
    const Gemm whole = pieces.front();
    const int64_t side = std::max(whole.m, whole.n);
    if (side <= longest_side && whole.m * whole.n * int64_t(whole.type.bytes()) <= most_bytes) return;
    const int64_t half = ceil_div(side, 2);
    pieces.push_front(whole.m > whole.n ? whole.rows(0, half) : whole.columns(0, half));
    pieces[1] = whole.m > whole.n ? whole.rows(half, half) : whole.columns(half, half);
  }
}

}  // namespace

void stream_through_device(Device& device, std::deque<Gemm>& missing) {
  // Two calls at a time keep the bus and the device busy. More would only pin more memory.
  static std::array<Mutex, 2> lanes;
  static std::atomic<unsigned> calls;
  const std::lock_guard lock(lanes[calls++ % lanes.size()]);
  refuse_wait_in_host_function();
  with_pooled<Pipeline>(device, [&](Pipeline& pipeline) {
    CopyThreads copy_threads(missing.front().bytes());
    const ForEach threads = std::bind_front(&CopyThreads::for_each, &copy_threads);
    const int64_t most_bytes = most_block_bytes(device);
    for (; !missing.empty(); missing.pop_front()) {
      cut_front(missing, most_bytes);
      pipeline.form_product(missing.front(), most_bytes / 2, threads);
      pipeline.add_product(missing.front(), threads);
    }
    pipeline.shed_large_buffers();
  });
}

}  // namespace clstream::core::gemm
