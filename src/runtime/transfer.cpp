#include "runtime/transfer.hpp"

#include <algorithm>

#include "runtime/statistics.hpp"

namespace clstream {
namespace {

bool overlap(const Region& one, const Region& other, size_t bytes) {
  return one.allocation == other.allocation && one.offset < other.offset + bytes && other.offset < one.offset + bytes;
}

auto label(const char* name, const char* category, size_t bytes) {
  return [=] { return TraceLabel{.name = name, .category = category, .bytes = bytes}; };
}

void enqueue_write(Stream& stream, const Region& to, const void* from, size_t bytes, bool blocking) {
  stream.submit(label("upload", "copy", bytes), [&](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueWriteBuffer(to.buffer(), blocking, to.offset, bytes, from, nullptr, event);
  });
}

void enqueue_read(Stream& stream, void* to, const Region& from, size_t bytes, bool blocking) {
  stream.submit(label("download", "copy", bytes), [&](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueReadBuffer(from.buffer(), blocking, from.offset, bytes, to, nullptr, event);
  });
}

void enqueue_copy(Stream& stream, const Region& to, const Region& from, size_t bytes) {
  stream.submit(label("copy", "copy", bytes), [&](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueCopyBuffer(from.buffer(), to.buffer(), from.offset, to.offset, bytes, nullptr, event);
  });
}

template <class Pattern>
void enqueue_fill(Stream& stream, const cl::Buffer& buffer, Pattern pattern, size_t begin, size_t end) {
  if (begin == end) return;
  stream.submit(label("fill", "fill", end - begin), [&](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueFillBuffer(buffer, pattern, begin, end - begin, nullptr, event);
  });
}

}  // namespace

void write_now(Stream& stream, const Region& to, const void* from, size_t bytes) {
  await(stream.device(), [&] {
    enqueue_write(stream, to, from, bytes, true);
    // A blocking write may return once the driver has a copy of its own, before other streams can see the data.
    stream.queue().finish();
  });
}

void read_now(Stream& stream, void* to, const Region& from, size_t bytes) {
  await(stream.device(), [&] { enqueue_read(stream, to, from, bytes, true); });
}

void upload(Stream& stream, void* to_device, const void* from_host, size_t bytes) {
  const Region to = locate(stream.device(), to_device, bytes, "the destination");
  const bool pinned = check_host_range(from_host, bytes, "the source");
  add_to_total(Total::bytes_uploaded, bytes);
  if (!pinned) return write_now(stream, to, from_host, bytes);
  enqueue_write(stream, to, from_host, bytes, false);
}

void download(Stream& stream, void* to_host, const void* from_device, size_t bytes) {
  const Region from = locate(stream.device(), from_device, bytes, "the source");
  const bool pinned = check_host_range(to_host, bytes, "the destination");
  add_to_total(Total::bytes_downloaded, bytes);
  if (!pinned) return read_now(stream, to_host, from, bytes);
  enqueue_read(stream, to_host, from, bytes, false);
}

void copy(Stream& stream, void* to_device, const void* from_device, size_t bytes) {
  const Region to = locate(stream.device(), to_device, bytes, "the destination");
  const Region from = locate(stream.device(), from_device, bytes, "the source");
  add_to_total(Total::bytes_copied, bytes);
  if (!overlap(to, from, bytes)) return enqueue_copy(stream, to, from, bytes);
  // OpenCL refuses overlapping ranges.
  const Region between = Region::allocate(stream.device(), bytes);
  enqueue_copy(stream, between, from, bytes);
  enqueue_copy(stream, to, between, bytes);
}

void fill(Stream& stream, void* to_device, unsigned char value, size_t bytes) {
  const Region to = locate(stream.device(), to_device, bytes, "the destination");
  const size_t end = to.offset + bytes;
  // A wide pattern fills seven times as fast, but needs alignment. Short fills are not worth three commands.
  constexpr size_t width = sizeof(cl_uchar16);
  constexpr size_t short_fill_bytes = 1 << 16;
  if (bytes < short_fill_bytes) return enqueue_fill(stream, to.buffer(), value, to.offset, end);
  const size_t wide_begin = (to.offset + width - 1) / width * width;
  const size_t wide_end = end / width * width;
  cl_uchar16 wide;
  std::ranges::fill(wide.s, value);
  enqueue_fill(stream, to.buffer(), wide, wide_begin, wide_end);
  // The memory has changed by now, which an ordinary failure would deny.
  stream.device().settle([&] {
    enqueue_fill(stream, to.buffer(), value, to.offset, wide_begin);
    enqueue_fill(stream, to.buffer(), value, wide_end, end);
  });
}

}  // namespace clstream
