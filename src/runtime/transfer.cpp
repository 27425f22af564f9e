#include "runtime/transfer.hpp"

#include "runtime/summary.hpp"

namespace clstream::core {
namespace {

bool overlap(const Region& one, const Region& other, size_t bytes) {
  return one.allocation == other.allocation && one.offset < other.offset + bytes && other.offset < one.offset + bytes;
}

auto writing(const Region& to, const void* from, size_t bytes, bool blocking) {
  return [=](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueWriteBuffer(to.buffer(), blocking, to.offset, bytes, from, nullptr, event);
  };
}

auto reading(void* to, const Region& from, size_t bytes, bool blocking) {
  return [=](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueReadBuffer(from.buffer(), blocking, from.offset, bytes, to, nullptr, event);
  };
}

void enqueue_copy(Stream& stream, const Region& to, const Region& from, size_t bytes) {
  stream.submit(labelled("copy", "copy", bytes), [=](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueCopyBuffer(from.buffer(), to.buffer(), from.offset, to.offset, bytes, nullptr, event);
  });
}

}  // namespace

void await_turn_to_upload(Stream& stream) {
  if (!stream.device().hardware().is_cpu()) stream.sync();
}

void write_now(Stream& stream, const Region& to, const void* from, size_t bytes) {
  stream.transfer_and_wait(labelled("upload", "copy", bytes), writing(to, from, bytes, true));
}

void read_now(Stream& stream, void* to, const Region& from, size_t bytes) {
  // Intel's staged read waits only for what the card has got, which is nothing that is queued behind a user event.
  if (stream.device().hardware().is_intel_gpu()) stream.sync();
  stream.transfer_and_wait(labelled("download", "copy", bytes), reading(to, from, bytes, true));
}

void upload(Stream& stream, void* to_device, const void* from_host, size_t bytes) {
  const Region to = locate(stream.device(), to_device, bytes, "the destination");
  const bool later = can_copy_later(stream.device(), from_host, bytes, "the source");
  add_to_total(Total::bytes_uploaded, bytes);
  if (later) return stream.submit_transfer(labelled("upload", "copy", bytes), writing(to, from_host, bytes, false));
  await_turn_to_upload(stream);
  write_now(stream, to, from_host, bytes);
}

void download(Stream& stream, void* to_host, const void* from_device, size_t bytes) {
  download(stream, to_host, locate(stream.device(), from_device, bytes, "the source"), bytes);
}

void download(Stream& stream, void* to_host, const Region& from, size_t bytes) {
  const bool later = can_copy_later(stream.device(), to_host, bytes, "the destination");
  add_to_total(Total::bytes_downloaded, bytes);
  if (later) return stream.submit_transfer(labelled("download", "copy", bytes), reading(to_host, from, bytes, false));
  read_now(stream, to_host, from, bytes);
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

}  // namespace clstream::core
