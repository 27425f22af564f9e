#include "runtime/workspace.hpp"

#include <algorithm>

#include "runtime/stream.hpp"
#include "runtime/summary.hpp"

namespace clstream::core {
namespace {

constexpr size_t uploads_ahead_of_device = 4;

// Headroom, so that slowly growing requests do not allocate each time.
size_t roomy(size_t bytes) { return std::max<size_t>(bytes + bytes / 4, 1 << 16); }

}  // namespace

Region Workspace::at_least(Region& region, size_t bytes) {
  if (region.bytes() < bytes) region = Region::allocate(stream_.device(), roomy(bytes));
  return region;
}

// The thread that holds the claim may be the one that runs short of memory.
void Workspace::empty() {
  if (claimed_by_this_thread == this) return;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || stream_.is_held()) return;
  stream_.finish_commands();
  scratch_ = counters_ = uploaded_ = {};
  staged_.clear();
}

const cl::Buffer& Workspace::counters() {
  if (!counters_.allocation) {
    const Region fresh = Region::allocate(stream_.device(), counter_count * sizeof(cl_int));
    stream_.submit(labelled("clear counters", "fill", fresh.bytes()),
                   [=](const cl::CommandQueue& queue, cl::Event* event) {
                     queue.enqueueFillBuffer(fresh.buffer(), cl_int{0}, 0, fresh.bytes(), nullptr, event);
                   });
    counters_ = fresh;
  }
  return counters_.buffer();
}

Staging Workspace::take_staging(size_t bytes) {
  Device& device = stream_.device();
  std::unique_ptr<PinnedBuffer> memory;
  if (const Claim claim(*this); staged_.size() >= uploads_ahead_of_device) {
    if (staged_.front().read_by() != nullptr) confirm(device, [&] { staged_.front().read_by.wait(); });
    memory = std::move(staged_.front().memory);
    staged_.pop_front();
  }
  if (!memory || memory->bytes() < bytes) memory = std::make_unique<PinnedBuffer>(device, roomy(bytes));
  return {std::move(memory), {}};
}

Region Workspace::upload(Staging staging, size_t bytes) {
  Staging& slot = staged_.emplace_back(std::move(staging));
  Region target = at_least(uploaded_, bytes);
  stream_.is_held() ? upload_copy_later(target, slot.memory->data(), bytes) : upload_now(target, slot, bytes);
  add_to_total(Total::bytes_uploaded, bytes);
  return target;
}

void Workspace::upload_now(const Region& to, Staging& from, size_t bytes) {
  stream_.submit_now(labelled("upload list", "copy", bytes), [&](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueWriteBuffer(to.buffer(), CL_FALSE, 0, bytes, from.memory->data(), nullptr, &from.read_by);
    // Not a plain assignment, which would keep the handle even if retaining it failed.
    if (event != nullptr) *event = cl::Event(from.read_by);
  });
}

// The pinned memory is wanted for the next list, which must not wait for a host function.
void Workspace::upload_copy_later(const Region& to, const std::byte* from, size_t bytes) {
  auto step = [&stream = stream_, to, list = std::vector(from, from + bytes)] {
    stream.submit_now(labelled("upload list", "copy", list.size()), [&](const auto& queue, cl::Event* event) {
      queue.enqueueWriteBuffer(to.buffer(), CL_TRUE, 0, list.size(), list.data(), nullptr, event);
    });
  };
  stream_.hold(std::move(step), bytes);
}

}  // namespace clstream::core
