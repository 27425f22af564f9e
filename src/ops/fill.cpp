#include "ops/fill.hpp"

#include <algorithm>

#include "programs/kernel.hpp"
#include "programs/self_test.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {
namespace {

// From 2 GiB on, NVIDIA's driver crashes or silently fills another place. This keeps well clear of that.
constexpr size_t reach_of_drivers = size_t{1} << 30;
constexpr size_t wide_bytes = sizeof(cl_uchar16);
constexpr size_t group_bytes = 1 << 15;

struct FillKernel : TriedOnce<Kernel*> {};

void enqueue_fill(Stream& stream, const Region& to, auto pattern, size_t begin, size_t end) {
  if (begin == end) return;
  stream.submit(labelled("fill", "fill", end - begin), [=](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueFillBuffer(to.buffer(), pattern, begin, end - begin, nullptr, event);
  });
}

// A wide pattern fills seven times as fast, but needs alignment. Short fills are not worth three commands.
void fill_by_driver(Stream& stream, const Region& to, cl_uchar value, size_t begin, size_t end) {
  constexpr size_t short_fill_bytes = 1 << 16;
  if (end - begin < short_fill_bytes) return enqueue_fill(stream, to, value, begin, end);
  const size_t wide_begin = (begin + wide_bytes - 1) / wide_bytes * wide_bytes;
  const size_t wide_end = end / wide_bytes * wide_bytes;
  cl_uchar16 wide;
  std::ranges::fill(wide.s, value);
  enqueue_fill(stream, to, wide, wide_begin, wide_end);
  // The memory has changed by now, which an ordinary failure would deny.
  stream.device().settle([&] {
    enqueue_fill(stream, to, value, begin, wide_begin);
    enqueue_fill(stream, to, value, wide_end, end);
  });
}

void fill_by_kernel(Kernel& kernel, Stream& stream, const cl::Buffer& buffer, cl_uchar value, size_t begin,
                    size_t end) {
  const Hardware& hardware = stream.device().hardware();
  const size_t groups = (end - begin / wide_bytes * wide_bytes + group_bytes - 1) / group_bytes;
  kernel.launch(stream, Grid(groups, hardware.is_cpu() ? 1 : hardware.group_items(256)), buffer, begin, end,
                group_bytes, value);
}

Kernel* tested_fill_kernel(Device& device) {
  const Source source = Source::embedded("fill.cl");
  Kernel& kernel = Kernel::get(device, source, "fill_bytes");
  require_self_test(device, source, [&](Stream& stream) {
    std::vector<cl_uchar> expected(2 * group_bytes + 100, 1);
    const Region bytes = to_device(stream, expected);
    fill_by_kernel(kernel, stream, bytes.buffer(), 0xa7, 19, expected.size() - 7);
    std::fill(expected.begin() + 19, expected.end() - 7, 0xa7);
    return to_host<cl_uchar>(stream, bytes, expected.size()) == expected;
  });
  return &kernel;
}

}  // namespace

void fill(Stream& stream, void* to_device, unsigned char value, size_t bytes) {
  const Region to = locate(stream.device(), to_device, bytes, "the destination");
  const size_t end = to.offset + bytes;
  if (end <= reach_of_drivers) return fill_by_driver(stream, to, value, to.offset, end);
  Kernel& kernel = *state_of<FillKernel>(stream.device()).get([&] { return tested_fill_kernel(stream.device()); });
  fill_by_kernel(kernel, stream, to.buffer(), value, to.offset, end);
}

}  // namespace clstream::core
