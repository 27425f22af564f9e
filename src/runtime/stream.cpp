#include "runtime/stream.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <thread>
#include <vector>

#include "base/log.hpp"
#include "runtime/reclaim.hpp"

namespace clstream::core {
namespace {

constexpr size_t max_idle_streams = 64;

struct Streams {
  Mutex mutex;
  std::set<std::shared_ptr<Stream>> all;
  std::vector<std::shared_ptr<Stream>> idle;
  Once<std::shared_ptr<Stream>> default_stream;
};

// Null where the driver has no priorities.
cl_command_queue create_queue_with_priority(Device& device, Priority priority, cl_command_queue_properties flags) {
  const Hardware& hardware = device.hardware();
  if (priority == Priority::normal || !hardware.has("cl_khr_priority_hints")) return nullptr;
  using Create = cl_command_queue(CL_API_CALL*)(cl_context, cl_device_id, const cl_ulong*, cl_int*);
  const auto create = reinterpret_cast<Create>(
      clGetExtensionFunctionAddressForPlatform(hardware.platform_handle, "clCreateCommandQueueWithPropertiesKHR"));
  const cl_ulong level = priority == Priority::high ? CL_QUEUE_PRIORITY_HIGH_KHR : CL_QUEUE_PRIORITY_LOW_KHR;
  const std::array<cl_ulong, 5> properties{CL_QUEUE_PRIORITY_KHR, level, CL_QUEUE_PROPERTIES, flags, 0};
  return create != nullptr ? create(device.context()(), hardware.handle(), properties.data(), nullptr) : nullptr;
}

cl::CommandQueue create_queue(Device& device, StreamKind kind) {
  const TrapsSuspended quiet;
  const cl_command_queue_properties flags =
      kind.timed || has_timeline() || wants(Detail::summary) ? CL_QUEUE_PROFILING_ENABLE : 0;
  if (cl_command_queue queue = create_queue_with_priority(device, kind.priority, flags)) return cl::CommandQueue(queue);
  return {device.context(), device.hardware().handle, flags};
}

std::shared_ptr<Stream> take_idle(Streams& streams, StreamKind kind) {
  const std::lock_guard lock(streams.mutex);
  const auto found = std::ranges::find(streams.idle, kind, &Stream::kind);
  if (found == streams.idle.end()) return nullptr;
  auto stream = std::move(*found);
  streams.idle.erase(found);
  return stream;
}

bool keep_idle(Streams& streams, const std::shared_ptr<Stream>& stream) {
  const std::lock_guard lock(streams.mutex);
  if (streams.idle.size() >= max_idle_streams) return false;
  streams.idle.push_back(stream);
  return true;
}

std::vector<std::shared_ptr<Stream>> all_streams(const Device& device) {
  auto& streams = state_of<Streams>(device);
  const std::lock_guard lock(streams.mutex);
  return {streams.all.begin(), streams.all.end()};
}

// Waiting also lets the driver take back what was freed while queued work still used it.
void empty_workspaces() {
  for (Device& device : visible_devices()) {
    if (device.is_lost()) continue;
    sync_all_streams(device);
    for (const auto& stream : all_streams(device)) stream->workspace().empty();
  }
}

}  // namespace

bool Marker::reached() const {
  if (event() == nullptr) return true;
  bool ended = false;
  await(*device, [&] { ended = has_ended(event); });
  return ended;
}

void Marker::wait() const {
  if (event() != nullptr) await(*device, [&] { event.wait(); });
}

double Marker::seconds_since(const Marker& start) const {
  require(device != nullptr && start.device == device, "both events must have been recorded, and on one device");
  require(timed && start.timed,
          "both events must be recorded on streams made with CLSTREAM_STREAM_TIMED, or on the default one");
  start.wait();
  wait();
  const cl_ulong nanoseconds =
      event.getProfilingInfo<CL_PROFILING_COMMAND_END>() - start.event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  return 1e-9 * static_cast<double>(static_cast<cl_long>(nanoseconds));
}

void KnownEnd::set(uint64_t commands, Marker marker) {
  const std::lock_guard lock(mutex_);
  known_after_ = commands;
  std::swap(marker_, marker);
}

std::optional<Marker> KnownEnd::get() {
  const std::lock_guard lock(mutex_);
  return known_after_ == commands_ ? std::optional(marker_) : std::nullopt;
}

Stream::Stream(Device& device, StreamKind kind, std::string name)
    : device_(device), kind_(kind), name_(std::move(name)), queue_(create_queue(device, kind)) {
  add_reclaimer(empty_workspaces);
}

// A recycled stream keeps its track if it keeps its name, or CP2K would get thousands.
void Stream::rename(std::string name) {
  if (has_timeline() && (!track_ || name != name_)) track_ = add_timeline_track(name, device_.index());
  name_ = std::move(name);
}

const cl::CommandQueue& Stream::queue() {
  device_.require_alive();
  return queue_;
}

const cl::CommandQueue& Stream::lend_queue() {
  is_lent_ = true;
  return queue();
}

void Stream::flush() {
  device_.settle([&] { queue_.flush(); });
}

void Stream::sync() {
  const uint64_t before = end_.commands();
  await(device_, [&] { queue_.finish(); });
  end_.set(before, {&device_, {}});
}

// A new marker is not reached at once, so a host that polls must get to see the same one again.
bool Stream::is_idle() {
  device_.require_alive();
  if (const auto known = is_lent_ ? std::nullopt : end_.get()) {
    flush();  // a copy's own event may be the end
    return known->reached();
  }
  const Marker marker = mark();
  // Of a lent queue nothing is known, so it gets the time that a marker takes on an idle one.
  const auto patience = std::chrono::steady_clock::now() + std::chrono::milliseconds(is_lent_ ? 1 : 0);
  while (!marker.reached()) {
    if (std::chrono::steady_clock::now() >= patience) return false;
    std::this_thread::yield();
  }
  return true;
}

bool Stream::drain() noexcept {
  for (int attempt = 0; attempt < 2; ++attempt) {
    const cl_int code = clFinish(queue_());
    if (code == CL_SUCCESS) {
      note_ended_commands(device_);
      return true;
    }
    device_.mark_lost({CLSTREAM_DRIVER_ERROR, fmt::format("clFinish failed with OpenCL error {}", code)});
  }
  return false;
}

Marker Stream::mark() {
  device_.require_alive();
  const uint64_t before = end_.commands();
  const std::optional<Marker> known = avoids_markers() ? end_.get() : std::nullopt;
  Marker marker = known.value_or(Marker{&device_, {}, kind_.timed});
  if (!known) queue_.enqueueMarkerWithWaitList(nullptr, &marker.event);
  // Another queue may only wait for a flushed command, and hosts poll events with no other call.
  flush();
  end_.set(before, marker);
  return marker;
}

void Stream::wait_for(const Marker& marker) {
  if (marker.event() == nullptr) return;
  // An OpenCL event means nothing in another device's context, so there the host has to wait.
  if (marker.device != &device_) return marker.wait();
  const std::vector<cl::Event> events{marker.event};
  submit(labelled("wait", "wait"),
         [&](const cl::CommandQueue& queue, cl::Event* event) { queue.enqueueBarrierWithWaitList(&events, event); });
}

void Event::record(Stream& stream) {
  Marker latest = stream.mark();
  const std::lock_guard lock(mutex_);
  std::swap(marker_, latest);
}

Marker Event::marker() {
  const std::lock_guard lock(mutex_);
  return marker_;
}

std::shared_ptr<Stream> open_stream(Device& device, std::string name, StreamKind kind) {
  auto& streams = state_of<Streams>(device);
  auto stream = take_idle(streams, kind);
  if (!stream) stream = std::make_shared<Stream>(device, kind, name);
  stream->rename(std::move(name));
  const std::lock_guard lock(streams.mutex);
  streams.all.insert(stream);
  return stream;
}

void close_stream(const std::shared_ptr<Stream>& stream) {
  auto& streams = state_of<Streams>(stream->device());
  if (!stream->device().is_lost()) stream->flush();
  // One that cannot be drained stays, as its commands may still read its pinned memory.
  if (keep_idle(streams, stream) || !stream->drain()) return;
  const std::lock_guard lock(streams.mutex);
  streams.all.erase(stream);
}

const std::shared_ptr<Stream>& default_stream(Device& device) {
  return state_of<Streams>(device).default_stream.get([&] { return open_stream(device, "default", {.timed = true}); });
}

void sync_all_streams(Device& device) {
  const auto snapshot = all_streams(device);
  for (const auto& stream : snapshot) stream->flush();
  for (const auto& stream : snapshot) stream->sync();
}

bool drain_all_streams(const Device& device) { return std::ranges::all_of(all_streams(device), &Stream::drain); }

}  // namespace clstream::core
