// Device memory for a call that returns before its work is done.
#pragma once

#include <array>

#include "pool.hpp"

namespace clstream::extras {

// It is reused in stream order: at once on the same stream, and on another once its work is done.
class Scratch {
public:
  static constexpr size_t part_count = 4;

  Scratch(clstream_device* device, clstream_stream* stream) : device_(device), stream_(stream) {}

  [[nodiscard]] clstream_stream* stream() const { return stream_; }

  // The contents are undefined.
  std::byte* room(size_t bytes, size_t part = 0) {
    // An event cannot be recorded on the default stream of a given device, so that stream keeps its scratch.
    const auto is_free = [&](const Kept& idle) {
      return idle.stream == stream_ || (idle.stream != nullptr && idle.used.done());
    };
    if (!kept_) kept_ = Idle::take(device_, is_free);
    grow(kept_->parts.at(part), bytes, device_);
    return kept_->parts[part].data();
  }

  // Once all that uses the memory is queued. Without this, as after a failure, the memory is freed.
  void keep_for_later() {
    if (!kept_) return;
    kept_->stream = stream_;
    if (stream_ != nullptr) kept_->used.record(stream_);
    Idle::give_back(std::move(kept_));
  }

private:
  struct Kept {
    explicit Kept(clstream_device* device) : device(device) {}

    clstream_device* device;
    clstream_stream* stream = nullptr;
    Event used;
    std::array<Buffer<std::byte>, part_count> parts;
  };
  using Idle = Pool<Kept, 16>;

  clstream_device* device_;
  clstream_stream* stream_;
  std::unique_ptr<Kept> kept_;
};

}  // namespace clstream::extras
