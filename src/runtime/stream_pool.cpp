#include "runtime/stream_pool.hpp"

#include <algorithm>
#include <set>

namespace clstream::core {
namespace {

constexpr size_t max_closed_streams = 64;

struct Streams {
  std::set<std::shared_ptr<Stream>> all;
  std::vector<std::shared_ptr<Stream>> closed;  // oldest first

  static auto lock(const Device& device) { return state_of<Locked<Streams>>(device).lock(); }

  std::shared_ptr<Stream> take_closed(const auto& is_wanted) {
    const auto found = std::ranges::find_if(closed, [&](const auto& stream) { return is_wanted(*stream); });
    if (found == closed.end()) return nullptr;
    auto stream = std::move(*found);
    closed.erase(found);
    return stream;
  }

  std::shared_ptr<Stream> take_surplus() {
    return take_closed([&](Stream& stream) {
      return (closed.size() > max_closed_streams || stream.device().is_lost()) && !stream.is_held();
    });
  }
};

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
  const auto can_serve = [&](Stream& old) { return old.kind() == kind && old.is_known_to_be_idle(); };
  auto stream = Streams::lock(device)->take_closed(can_serve);
  if (!stream) stream = std::make_shared<Stream>(device, kind, name);
  stream->rename(std::move(name));
  Streams::lock(device)->all.insert(stream);
  return stream;
}

void close_stream(const std::shared_ptr<Stream>& stream) {
  Device& device = stream->device();
  // The marker flushes, and will tell when the stream can serve again.
  if (!device.is_lost() && !stream->is_known_to_be_idle()) device.settle([&] { stream->mark(); });
  Streams::lock(device)->closed.push_back(stream);
  // One that cannot be drained stays, as its commands may still read its pinned memory.
  while (const auto surplus = Streams::lock(device)->take_surplus()) {
    if (surplus->drain()) Streams::lock(device)->all.erase(surplus);
  }
}

const std::shared_ptr<Stream>& default_stream(Device& device) {
  struct Default : Once<std::shared_ptr<Stream>> {};
  return state_of<Default>(device).get([&] { return open_stream(device, "default", {.timed = true}); });
}

std::vector<std::shared_ptr<Stream>> all_streams(const Device& device) {
  const auto streams = Streams::lock(device);
  return {streams->all.begin(), streams->all.end()};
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
