#include "ops/pitched_copy.hpp"

namespace clstream::core {
namespace {

// Rows as OpenCL takes them.
struct Rectangle {
  Region region;
  size_t pitch;

  Rectangle(Region region, size_t pitch) : region(std::move(region)), pitch(pitch) {}
  Rectangle(const Stream& stream, const Rows& rows, std::string_view role)
      : Rectangle(locate(stream.device(), rows.start, rows.reach(), role), rows.pitch) {}
  [[nodiscard]] Triple origin() const { return region.origin(pitch); }
};

Triple extent_of(const Rows& rows) { return {rows.width, rows.count, 1}; }

// NVIDIA's driver fails on rectangles that reach beyond 2 GiB, and no other GPU's has been tried with one.
bool is_near(const Rows& rows) {
  const size_t offset = is_device_address(rows.start) ? locate(rows.start, 0, "the pointer").offset : 0;
  return offset + rows.count * rows.pitch <= INT32_MAX;
}

// Returns true if the copy needs no rectangle, and `linear` has made it.
bool is_done_linearly(Stream& stream, const Rows& to, const Rows& from,
                      void (*linear)(Stream&, void*, const void*, size_t)) {
  auto* const target = static_cast<std::byte*>(const_cast<void*>(to.start));
  const auto* const source = static_cast<const std::byte*>(from.start);
  if (to.are_contiguous() && from.are_contiguous()) return linear(stream, target, source, to.bytes()), true;
  if (stream.device().hardware().is_cpu() || (is_near(to) && is_near(from))) return false;
  for (size_t i = 0; i < to.count; ++i) linear(stream, target + i * to.pitch, source + i * from.pitch, to.width);
  return true;
}

void copy_rectangle(Stream& stream, const Rectangle& to, const Rectangle& from, const Rows& size) {
  stream.submit(labelled("copy", "copy", size.bytes()), [=](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueCopyBufferRect(from.region.buffer(), to.region.buffer(), from.origin(), to.origin(), extent_of(size),
                                from.pitch, 0, to.pitch, 0, nullptr, event);
  });
}

void require_valid(const Rows& to, const Rows& from) {
  to.require_valid("the destination");
  from.require_valid("the source");
}

}  // namespace

void upload(Stream& stream, const Rows& to_device, const Rows& from_host) {
  require_valid(to_device, from_host);
  const Rectangle to(stream, to_device, "the destination");
  const bool later = can_copy_later(stream.device(), from_host.start, from_host.reach(), "the source");
  if (is_done_linearly(stream, to_device, from_host, upload)) return;
  add_to_total(Total::bytes_uploaded, to_device.bytes());
  if (!later) await_turn_to_upload(stream);
  transfer(stream, "upload", to_device.bytes(), later, [=](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueWriteBufferRect(to.region.buffer(), CL_FALSE, to.origin(), Triple{}, extent_of(to_device), to.pitch, 0,
                                 from_host.pitch, 0, from_host.start, nullptr, event);
  });
}

void download(Stream& stream, const Rows& to_host, const Rows& from_device) {
  require_valid(to_host, from_device);
  const Rectangle from(stream, from_device, "the source");
  const bool later = can_copy_later(stream.device(), to_host.start, to_host.reach(), "the destination");
  if (is_done_linearly(stream, to_host, from_device, download)) return;
  add_to_total(Total::bytes_downloaded, to_host.bytes());
  transfer(stream, "download", to_host.bytes(), later, [=](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueReadBufferRect(from.region.buffer(), CL_FALSE, from.origin(), Triple{}, extent_of(to_host), from.pitch,
                                0, to_host.pitch, 0, const_cast<void*>(to_host.start), nullptr, event);
  });
}

void copy(Stream& stream, const Rows& to_device, const Rows& from_device) {
  require_valid(to_device, from_device);
  const Rectangle to(stream, to_device, "the destination");
  const Rectangle from(stream, from_device, "the source");
  require(!to_device.overlap(from_device),
          "the destination {} and the source {} overlap, with pitches of {} and {} bytes", to_device.start,
          from_device.start, to.pitch, from.pitch);
  if (is_done_linearly(stream, to_device, from_device, copy)) return;
  add_to_total(Total::bytes_copied, to_device.bytes());
  if (to.region.allocation != from.region.allocation) return copy_rectangle(stream, to, from, to_device);
  // Within one buffer, OpenCL wants equal pitches, and drivers differ in what they take for an overlap.
  const Rectangle between(Region::allocate(stream.device(), to_device.bytes()), to_device.width);
  copy_rectangle(stream, between, from, to_device);
  copy_rectangle(stream, to, between, to_device);
}

}  // namespace clstream::core
