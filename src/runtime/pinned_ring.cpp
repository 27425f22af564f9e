#include "runtime/pinned_ring.hpp"

#include "runtime/sharing.hpp"
#include "runtime/stream.hpp"

namespace clstream::core {

PinnedRing::Slot::Slot(PinnedRing& ring) : ring_(&ring) {
  const std::lock_guard lock(ring.mutex_);
  if (ring.idle_.empty() || ring.idle_.size() + ring.taken_ < slot_count) ring.idle_.emplace_front();
  entry_.splice(entry_.end(), ring.idle_, ring.idle_.begin());
  ++ring.taken_;
}

PinnedRing::Slot::Slot(PinnedRing& ring, size_t bytes) : Slot(ring) {
  await_copy();
  auto& memory = entry_.front().memory;
  if (!memory || memory->bytes() < bytes)
    memory = std::make_unique<PinnedBuffer>(ring.stream_.device(), std::bit_ceil(std::max<size_t>(bytes, 1 << 16)));
}

PinnedRing::Slot::~Slot() {
  if (entry_.empty()) return;
  const std::lock_guard lock(ring_->mutex_);
  ring_->idle_.splice(ring_->idle_.end(), entry_);
  --ring_->taken_;
}

void PinnedRing::Slot::submit(const char* name, size_t bytes, const auto& enqueue) {
  cl::Event& copy = entry_.front().latest_copy;
  ring_->stream_.submit_transfer_now(labelled(name, "copy", bytes), [&](const auto& queue, cl::Event* event) {
    enqueue(queue, &copy);
    // Not a plain assignment, which would keep the handle even if retaining it failed.
    if (event != nullptr) *event = cl::Event(copy);
  });
}

void PinnedRing::Slot::upload(const Region& to, size_t bytes) {
  Stream& stream = ring_->stream_;
  add_to_total(Total::bytes_uploaded, bytes);
  if (!stream.is_held()) {
    return submit("upload", bytes, [&](const cl::CommandQueue& queue, cl::Event* event) {
      enqueue_upload(stream.device(), queue, to, data(), bytes, false, event);
    });
  }
  // The slot is wanted for the next upload, which must not wait for a host function.
  auto step = [&stream, to, kept = std::vector(data(), data() + bytes)] {
    stream.submit_now(labelled("upload", "copy", kept.size()), [&](const auto& queue, cl::Event* event) {
      queue.enqueueWriteBuffer(to.buffer(), CL_TRUE, to.offset, kept.size(), kept.data(), nullptr, event);
    });
  };
  stream.hold(std::move(step), bytes);
}

void PinnedRing::Slot::download(const Region& from, size_t bytes) {
  add_to_total(Total::bytes_downloaded, bytes);
  submit("download", bytes, [&](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueReadBuffer(from.buffer(), CL_FALSE, from.offset, bytes, data(), nullptr, event);
  });
}

void PinnedRing::Slot::await_copy() const {
  const cl::Event& copy = entry_.front().latest_copy;
  if (copy() != nullptr) confirm(ring_->stream_.device(), [&] { copy.wait(); });
}

// Under the lock, so that no slot comes back with a copy that the wait has missed.
void PinnedRing::empty() {
  const std::lock_guard lock(mutex_);
  stream_.finish_commands();
  idle_.clear();
}

}  // namespace clstream::core
