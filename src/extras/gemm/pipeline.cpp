// A block of C stays on the device while slices of A and B arrive, each during the product of the one before.
// The device never sees the host's C: its product is added as it comes back, so a failure loses nothing.
#include "gemm/pipeline.hpp"

#include <cstring>

#include "gemm/copy_threads.hpp"
#include "gemm/on_device.hpp"
#include "gemm/on_host.hpp"
#include "pool.hpp"

namespace clstream::extras {
namespace {

constexpr int64_t most_parcel_bytes = 32 << 20;
constexpr int64_t least_slice_bytes = 16 << 20;
constexpr int64_t least_slice_depth = 1024;  // or updating C takes as long as the product
constexpr int64_t most_kept_bytes = 256 << 20;

// Freeing pinned memory waits for all streams, the program's too. So that is left until memory runs short.
void retire(Pinned<std::byte> memory) {
  using Retired = Pool<Pinned<std::byte>, SIZE_MAX>;
  if (memory.size() > 0) Retired::give_back(std::make_unique<Pinned<std::byte>>(std::move(memory)));
}

// Pinned memory for some whole columns of a matrix. It has a stream of its own to wait for, because on NVIDIA a wait
// for an event lasts as long as any kernel that was queued before it, on whatever stream.
struct Parcel {
  Stream stream;
  Pinned<std::byte> memory{0};
  Event delivered;

  explicit Parcel(clstream_device* device) : stream("GEMM copies", 0, device) {}

  void make_room(size_t bytes, clstream_device* device) {
    if (memory.size() >= bytes) return;
    size_t size = most_parcel_bytes >> 8;
    while (size < bytes) size *= 4;  // so that little is retired
    retire(std::exchange(memory, Pinned<std::byte>(size, device)));
  }
};

struct Slice {
  Buffer<std::byte> memory;
  Event consumed;
};

// Large matrices go in several parcels, so that the host fills one while another is on the bus.
int64_t columns_per_parcel(const Matrix& matrix) {
  const int64_t column_bytes = matrix.rows * matrix.element_bytes;
  const int64_t bytes = std::clamp<int64_t>(column_bytes * matrix.columns / 2, 2 << 20, most_parcel_bytes);
  return std::clamp<int64_t>(bytes / column_bytes, 1, matrix.columns);
}

class Pipeline {
public:
  clstream_device* const device;

  explicit Pipeline(clstream_device* owner)
      : device(owner), products_("GEMM", 0, owner), parcels_{Parcel(owner), Parcel(owner), Parcel(owner)} {}

  // Leaves alpha op(A) op(B) on the device.
  void form_product(const Gemm& block, int64_t most_slice_bytes, CopyThreads& copy_threads) {
    const int64_t element_bytes = bytes_of(block.type);
    const int64_t line_bytes = (block.m + block.n) * element_bytes;
    const int64_t wanted = std::max(least_slice_bytes / line_bytes, least_slice_depth);
    const int64_t depth = even_part(block.k, std::clamp<int64_t>(most_slice_bytes / line_bytes, 1, wanted));
    grow(product_, block.m * block.n * element_bytes, device);
    for (int64_t l = 0; l < block.k; l += depth) {
      Slice& slice = slices_[l / depth % slices_.size()];
      grow(slice.memory, depth * line_bytes, device);
      Gemm part = block.depths(l, depth);
      std::byte* const b = slice.memory.data() + part.m * part.k * element_bytes;
      for (const Parcel& parcel : parcels_) parcel.stream.wait(slice.consumed);
      upload(part.stored_a(), slice.memory.data(), copy_threads);
      upload(part.stored_b(), b, copy_threads);
      for (const Parcel& parcel : parcels_) products_.wait(parcel.delivered);
      multiply_on_device(device, products_.get(),
                         {part.type, part.op_a, part.op_b, part.m, part.n, part.k, part.alpha, slice.memory.data(),
                          part.stored_a().rows, b, part.stored_b().rows, l == 0 ? 0.0 : 1.0, product_.data(), part.m});
      slice.consumed.record(products_);
    }
  }

  // Takes each column off `block` as it is done.
  void add_product(Gemm& block, CopyThreads& copy_threads) {
    const Matrix c = block.stored_c();
    const int64_t column_bytes = c.rows * c.element_bytes;
    const int64_t width = columns_per_parcel(c);
    std::deque<Parcel*> coming;
    for (int64_t requested = 0; block.n > 0; coming.pop_front()) {
      for (; requested < c.columns && coming.size() < parcels_.size(); requested += width) {
        const int64_t bytes = std::min(width, c.columns - requested) * column_bytes;
        Parcel& parcel = *coming.emplace_back(&next_parcel(bytes));
        check(clstream_memory_download(products_.get(), parcel.memory.data(),
                                       product_.data() + requested * column_bytes, bytes));
        parcel.delivered.record(products_);
      }
      coming.front()->delivered.sync();
      const Gemm done = block.columns(0, width);
      copy_threads.for_each(done.n, [&](int64_t j) {
        update_column(done.type, done.stored_c().at(0, j), done.m, done.beta,
                      coming.front()->memory.data() + j * column_bytes);
      });
      block = block.columns(done.n, block.n);
    }
  }

  // On a lost device it is freed after all: no stream goes on there, and the wait lets go of their commands.
  void retire_pinned_memory() {
    if (clstream_stream_sync(products_.get()) == CLSTREAM_DEVICE_LOST) return;
    for (Parcel& parcel : parcels_) retire(std::move(parcel.memory));
  }

  void shed_large_buffers() {
    for (Buffer<std::byte>* memory : {&product_, &slices_[0].memory, &slices_[1].memory}) {
      if (memory->size() > most_kept_bytes) *memory = {};
    }
  }

private:
  Parcel& next_parcel(int64_t bytes) {
    Parcel& parcel = parcels_[parcels_used_++ % parcels_.size()];
    parcel.stream.sync();
    parcel.make_room(bytes, device);
    return parcel;
  }

  void upload(const Matrix& from, std::byte* to, CopyThreads& copy_threads) {
    const int64_t column_bytes = from.rows * from.element_bytes;
    const int64_t width = columns_per_parcel(from);
    for (int64_t first = 0; first < from.columns; first += width) {
      const int64_t columns = std::min(width, from.columns - first);
      Parcel& parcel = next_parcel(width * column_bytes);
      copy_threads.for_each(columns, [&](int64_t j) {
        std::memcpy(parcel.memory.data() + j * column_bytes, from.at(0, first + j), column_bytes);
      });
      check(clstream_memory_upload(parcel.stream.get(), to + first * column_bytes, parcel.memory.data(),
                                   columns * column_bytes));
      parcel.delivered.record(parcel.stream);
    }
  }

  Stream products_;
  std::array<Parcel, 3> parcels_;
  size_t parcels_used_ = 0;
  std::array<Slice, 2> slices_;
  Buffer<std::byte> product_;
};

// An eighth of what is free is within every driver's limit for one allocation, and leaves room for slices and scratch.
// But the size decides where sums are cut, and what is free depends on other threads.
int64_t most_block_bytes(clstream_device* device) {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  check(clstream_device_memory(device, &free_bytes, &total_bytes));
  return std::clamp<int64_t>(is_reproducible() ? total_bytes / 64 : free_bytes / 8, 1 << 16, int64_t{4} << 30);
}

// Halves the longer side of the first part until that fits.
void cut_front(std::deque<Gemm>& parts, int64_t most_bytes) {
  constexpr int64_t longest_side = 1 << 16;
  while (true) {
    const Gemm whole = parts.front();
    const int64_t side = std::max(whole.m, whole.n);
    if (side <= longest_side && whole.m * whole.n * bytes_of(whole.type) <= most_bytes) return;
    const int64_t half = ceil_div(side, 2);
    parts.push_front(whole.m > whole.n ? whole.rows(0, half) : whole.columns(0, half));
    parts[1] = whole.m > whole.n ? whole.rows(half, half) : whole.columns(half, half);
  }
}

void work_off(std::deque<Gemm>& missing, Pipeline& pipeline) {
  CopyThreads copy_threads(missing.front().bytes());
  const int64_t most_bytes = most_block_bytes(pipeline.device);
  for (; !missing.empty(); missing.pop_front()) {
    cut_front(missing, most_bytes);
    pipeline.form_product(missing.front(), most_bytes / 2, copy_threads);
    pipeline.add_product(missing.front(), copy_threads);
  }
}

}  // namespace

void stream_through_device(clstream_device* device, std::deque<Gemm>& missing) {
  using Kept = Pool<Pipeline, SIZE_MAX>;  // to drop one would free its pinned memory
  auto pipeline = Kept::take(device, [](const Pipeline&) { return true; });
  try {
    work_off(missing, *pipeline);
  } catch (...) {
    pipeline->retire_pinned_memory();
    throw;
  }
  pipeline->shed_large_buffers();
  Kept::give_back(std::move(pipeline));
}

}  // namespace clstream::extras
