#include "runtime/workspace.hpp"

#include <algorithm>

#include "runtime/statistics.hpp"
#include "runtime/stream.hpp"

namespace clstream {
namespace {

// Headroom, so that slowly growing requests do not allocate each time.
size_t roomy(size_t bytes) { return std::max<size_t>(bytes + bytes / 4, 1 << 16); }

}  // namespace

Region Workspace::at_least(Region& region, size_t bytes) {
  if (region.bytes() < bytes) region = Region::allocate(stream_.device(), roomy(bytes));
  return region;
}

void Workspace::empty() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || claimed_) return;
  stream_.sync();
  scratch_ = counters_ = uploaded_ = {};
  staging_ = {};
}

Region Workspace::scratch(size_t bytes) { return at_least(scratch_, bytes); }

const cl::Buffer& Workspace::counters() {
  if (!counters_.allocation) {
    const Region fresh = Region::allocate(stream_.device(), counter_count * sizeof(cl_int));
    const auto label = [&] { return TraceLabel{.name = "clear counters", .category = "fill", .bytes = fresh.bytes()}; };
    stream_.submit(label, [&](const cl::CommandQueue& queue, cl::Event* event) {
      queue.enqueueFillBuffer(fresh.buffer(), cl_int{0}, 0, fresh.bytes(), nullptr, event);
    });
    counters_ = fresh;
  }
  return counters_.buffer();
}

std::byte* Workspace::stage(size_t bytes) {
  Device& device = stream_.device();
  Staging& slot = staging_[uploads_ % staging_.size()];
  if (slot.read_by() != nullptr) Marker{&device, slot.read_by}.wait();
  if (!slot.memory || slot.memory->bytes() < bytes) slot.memory = std::make_unique<PinnedBuffer>(device, roomy(bytes));
  return slot.memory->data();
}

Region Workspace::upload_staged(size_t bytes) {
  Staging& slot = staging_[uploads_++ % staging_.size()];
  Region target = at_least(uploaded_, bytes);
  const auto label = [&] { return TraceLabel{.name = "upload list", .category = "copy", .bytes = bytes}; };
  stream_.submit(label, [&](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueWriteBuffer(target.buffer(), CL_FALSE, 0, bytes, slot.memory->data(), nullptr, &slot.read_by);
    // Not a plain assignment, which would keep the handle even if retaining it failed.
    if (event != nullptr) *event = cl::Event(slot.read_by);
  });
  add_to_total(Total::bytes_uploaded, bytes);
  return target;
}

}  // namespace clstream
