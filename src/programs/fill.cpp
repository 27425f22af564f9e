#include "programs/fill.hpp"

#include <algorithm>

#include "programs/kernel.hpp"

namespace clstream::core {
namespace {

// From 2 GiB on, NVIDIA's driver crashes or silently fills another place. This keeps well clear of that.
constexpr size_t reach_of_drivers = size_t{1} << 30;
constexpr size_t wide_bytes = sizeof(cl_uchar16);

struct FillKernel : TriedOnce<Kernel*> {};

void enqueue_fill(Stream& stream, const cl::Buffer& buffer, auto pattern, size_t begin, size_t end) {
  if (begin == end) return;
  stream.submit(labelled("fill", "fill", end - begin), [&](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueFillBuffer(buffer, pattern, begin, end - begin, nullptr, event);
  });
}

// A wide pattern fills seven times as fast, but needs alignment. Short fills are not worth three commands.
void fill_by_driver(Stream& stream, const cl::Buffer& buffer, cl_uchar value, size_t begin, size_t end) {
  constexpr size_t short_fill_bytes = 1 << 16;
  if (end - begin < short_fill_bytes) return enqueue_fill(stream, buffer, value, begin, end);
  const size_t wide_begin = (begin + wide_bytes - 1) / wide_bytes * wide_bytes;
  const size_t wide_end = end / wide_bytes * wide_bytes;
  cl_uchar16 wide;
  std::ranges::fill(wide.s, value);
  enqueue_fill(stream, buffer, wide, wide_begin, wide_end);
  // The memory has changed by now, which an ordinary failure would deny.
  stream.device().settle([&] {
    enqueue_fill(stream, buffer, value, begin, wide_begin);
    enqueue_fill(stream, buffer, value, wide_end, end);
  });
}

void fill_by_kernel(Stream& stream, const cl::Buffer& buffer, cl_uchar value, size_t begin, size_t end) {
  Device& device = stream.device();
  Kernel& kernel = *state_of<FillKernel>(device).get(
      [&] { return &Kernel::get(device, Source::embedded("fill.cl"), "fill_bytes"); });
  constexpr size_t group_bytes = 1 << 15;
  const size_t groups = (end - begin / wide_bytes * wide_bytes + group_bytes - 1) / group_bytes;
  const int items = device.hardware().is_cpu() ? 1 : std::min(256, device.hardware().max_group_items);
  kernel.launch(stream, Grid(groups, items), buffer, begin, end, group_bytes, value);
}

}  // namespace

void fill(Stream& stream, void* to_device, unsigned char value, size_t bytes) {
  const Region to = locate(stream.device(), to_device, bytes, "the destination");
  const size_t end = to.offset + bytes;
  if (end <= reach_of_drivers) return fill_by_driver(stream, to.buffer(), value, to.offset, end);
  fill_by_kernel(stream, to.buffer(), value, to.offset, end);
}

}  // namespace clstream::core
