#include "runtime/stream_pool.hpp"

#include <algorithm>
#include <set>

#include "runtime/reclaim.hpp"

namespace clstream::core {
namespace {

constexpr size_t max_closed_streams = 64;

struct Streams {
  Mutex mutex;
  std::set<std::shared_ptr<Stream>> all;
  std::vector<std::shared_ptr<Stream>> closed;  // oldest first
  Once<std::shared_ptr<Stream>> default_stream;
};

std::shared_ptr<Stream> take_closed(Streams& streams, const auto& is_wanted) {
  const std::lock_guard lock(streams.mutex);
  const auto found = std::ranges::find_if(streams.closed, [&](const auto& stream) { return is_wanted(*stream); });
  if (found == streams.closed.end()) return nullptr;
  auto stream = std::move(*found);
  streams.closed.erase(found);
  return stream;
}

// One that cannot be drained stays, as its commands may still read its pinned memory.
void drop_surplus(Streams& streams) {
  const auto is_surplus = [&](Stream& stream) {
    return (streams.closed.size() > max_closed_streams || stream.device().is_lost()) && !stream.is_held();
  };
  while (const auto stream = take_closed(streams, is_surplus)) {
    if (!stream->drain()) continue;
    const std::lock_guard lock(streams.mutex);
    streams.all.erase(stream);
  }
}

// Waiting also lets the driver take back what was freed while queued work still used it.
void free_spare_memory() {
  for (const Device& device : visible_devices()) {
    if (device.is_lost()) continue;
    for (const auto& stream : all_streams(device)) {
      if (stream->is_held()) continue;
      stream->ring().empty();
      stream->spare_scratch().empty();
    }
  }
}

}  // namespace

std::shared_ptr<Stream> open_stream(Device& device, std::string name, StreamKind kind) {
  add_reclaimer(free_spare_memory);
  auto& streams = state_of<Streams>(device);
  auto stream = take_closed(streams, [&](Stream& old) { return old.kind() == kind && old.is_known_to_be_idle(); });
  if (!stream) stream = std::make_shared<Stream>(device, kind, name);
  stream->rename(std::move(name));
  const std::lock_guard lock(streams.mutex);
  streams.all.insert(stream);
  return stream;
}

void close_stream(const std::shared_ptr<Stream>& stream) {
  auto& streams = state_of<Streams>(stream->device());
  Device& device = stream->device();
  // The marker flushes, and will tell when the stream can serve again.
  if (!device.is_lost() && !stream->is_known_to_be_idle()) device.settle([&] { stream->mark(); });
  std::unique_lock lock(streams.mutex);
  streams.closed.push_back(stream);
  lock.unlock();
  drop_surplus(streams);
}

const std::shared_ptr<Stream>& default_stream(Device& device) {
  return state_of<Streams>(device).default_stream.get([&] { return open_stream(device, "default", {.timed = true}); });
}

std::vector<std::shared_ptr<Stream>> all_streams(const Device& device) {
  auto& streams = state_of<Streams>(device);
  const std::lock_guard lock(streams.mutex);
  return {streams.all.begin(), streams.all.end()};
}

void sync_all_streams(Device& device) {
  const auto snapshot = all_streams(device);
  await(device, [&] {
    for (const auto& stream : snapshot) stream->flush();
  });
  for (const auto& stream : snapshot) stream->sync();
}

// After a failure, copies may still be on their way to or from the caller's memory.
OpenStream::~OpenStream() {
  if (is_forked()) return;
  try {
    if (!stream_->is_known_to_be_idle()) stream_->sync();
  } catch (const std::exception&) {
    stream_->drain();
  }
  try {
    close_stream(stream_);
  } catch (const std::exception&) {
    return;  // the next call finds the device lost
  }
}

bool drain_all_streams(const Device& device) { return std::ranges::all_of(all_streams(device), &Stream::drain); }

}  // namespace clstream::core
