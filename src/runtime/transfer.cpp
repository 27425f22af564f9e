#include "runtime/transfer.hpp"

#include "runtime/sharing.hpp"

namespace clstream::core {
namespace {

void write_buffer(Stream& stream, const Region& to, const void* from, size_t bytes, bool later) {
  transfer(stream, "upload", bytes, later,
           [=, &device = stream.device()](const cl::CommandQueue& queue, cl::Event* event) {
             enqueue_upload(device, queue, to, from, bytes, !later, event);
           });
}

void read_buffer(Stream& stream, void* to, const Region& from, size_t bytes, bool later) {
  // Intel's staged read waits only for what the card has got, which is nothing that is queued behind a user event.
  if (!later && stream.device().hardware().is_intel_gpu()) stream.sync();
  transfer(stream, "download", bytes, later, [=](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueReadBuffer(from.buffer(), !later, from.offset, bytes, to, nullptr, event);
  });
}

void enqueue_copy(Stream& stream, const Region& to, const Region& from, size_t bytes) {
  stream.submit(labelled("copy", "copy", bytes), [=](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueCopyBuffer(from.buffer(), to.buffer(), from.offset, to.offset, bytes, nullptr, event);
  });
}

}  // namespace

void write_now(Stream& stream, const Region& to, const void* from, size_t bytes) {
  write_buffer(stream, to, from, bytes, false);
}

void read_now(Stream& stream, void* to, const Region& from, size_t bytes) {
  read_buffer(stream, to, from, bytes, false);
}

void upload(Stream& stream, void* to_device, const void* from_host, size_t bytes) {
  const Region to = locate(stream.device(), to_device, bytes, "the destination");
  const bool later = can_copy_later(stream.device(), from_host, bytes, "the source");
  add_to_total(Total::bytes_uploaded, bytes);
  if (!later) await_turn_to_upload(stream);
  write_buffer(stream, to, from_host, bytes, later);
}

void download(Stream& stream, void* to_host, const void* from_device, size_t bytes) {
  download(stream, to_host, locate(stream.device(), from_device, bytes, "the source"), bytes);
}

void download(Stream& stream, void* to_host, const Region& from, size_t bytes) {
  const bool later = can_copy_later(stream.device(), to_host, bytes, "the destination");
  add_to_total(Total::bytes_downloaded, bytes);
  read_buffer(stream, to_host, from, bytes, later);
}

void upload_later(Stream& stream, void* to_device, const void* from_host, size_t bytes) {
  add_to_total(Total::bytes_uploaded, bytes);
  write_buffer(stream, locate(stream.device(), to_device, bytes, "the destination"), from_host, bytes, true);
}

void download_later(Stream& stream, void* to_host, const void* from_device, size_t bytes) {
  add_to_total(Total::bytes_downloaded, bytes);
  read_buffer(stream, to_host, locate(stream.device(), from_device, bytes, "the source"), bytes, true);
}

void copy(Stream& stream, void* to_device, const void* from_device, size_t bytes) {
  const Region to = locate(stream.device(), to_device, bytes, "the destination");
  const Region from = locate(stream.device(), from_device, bytes, "the source");
  add_to_total(Total::bytes_copied, bytes);
  const bool overlap =
      to.allocation == from.allocation && to.offset < from.offset + bytes && from.offset < to.offset + bytes;
  if (!overlap) return enqueue_copy(stream, to, from, bytes);
  // OpenCL refuses overlapping ranges.
  const Region between = Region::allocate(stream.device(), bytes);
  enqueue_copy(stream, between, from, bytes);
  enqueue_copy(stream, to, between, bytes);
}

}  // namespace clstream::core
