#include "runtime/stream.hpp"

#include <thread>

#include "base/log.hpp"
#include "base/stopwatch.hpp"

namespace clstream::core {
namespace {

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

// Some drivers start a thread for each.
cl::CommandQueue create_queue(Device& device, StreamKind kind) {
  const TrapsSuspended quiet;
  const SignalsBlocked blocked;
  const cl_command_queue_properties flags =
      kind.timed || has_timeline() || wants(Detail::summary) ? CL_QUEUE_PROFILING_ENABLE : 0;
  if (cl_command_queue queue = create_queue_with_priority(device, kind.priority, flags)) return cl::CommandQueue(queue);
  return {device.context(), device.hardware().handle, flags};
}

// NVIDIA's driver blocks for good in the call that puts about the 2,000th command behind a user event.
void require_room_for_stop(Backlog& backlog) {
  constexpr size_t most_stops = 512;
  require(
      backlog.shrinks_below(most_stops, std::chrono::minutes(1)),
      "a host function has not returned for a minute, and NVIDIA's driver takes no more than {} commands behind one "
      "on a stream whose queue has been lent",
      most_stops);
}

}  // namespace

// Later commands of the queue wait for as long as this lives.
class Stream::QueueStop : Immovable {
public:
  QueueStop(Device& device, const cl::CommandQueue& queue) : lifted_(device.context()) {
    const std::vector<cl::Event> events{lifted_};
    queue.enqueueMarkerWithWaitList(nullptr, &reached_);
    device.settle([&] { queue.flush(); });
    queue.enqueueBarrierWithWaitList(&events);
  }
  ~QueueStop() { clSetUserEventStatus(lifted_(), CL_COMPLETE); }

  void await_earlier_commands() const { reached_.wait(); }

private:
  cl::Event reached_;
  cl::UserEvent lifted_;
};

Stream::Stream(Device& device, StreamKind kind, std::string name)
    : device_(device), kind_(kind), name_(std::move(name)), first_queue_(create_queue(device, kind)) {}

// A recycled stream keeps its track if it keeps its name, or CP2K would get thousands.
void Stream::rename(std::string name) {
  if (has_timeline() && (!track_ || name != name_)) track_ = add_timeline_track(name, device_.index());
  name_ = std::move(name);
}

const cl::CommandQueue& Stream::lend_queue() {
  device_.require_alive();
  if (device_.hardware().is_threadless()) await(device_, [&] { backlog_->wait(); });
  const std::lock_guard lock(holding_mutex_);
  if (is_lent()) return *callers_queue_;
  // Whoever is using the first queue keeps it. If that is the backlog, the second waits for the steps so far.
  const bool has_backlog = is_held();
  second_queue_ = create_queue(device_, kind_);
  auto stop = has_backlog ? std::make_shared<QueueStop>(device_, second_queue_) : nullptr;
  (has_backlog ? callers_queue_ : backlogs_queue_) = &second_queue_;
  if (stop) add_step([] {}, 0, std::move(stop));
  return *callers_queue_;
}

void Stream::hold(std::function<void()> step, size_t bytes) {
  device_.require_alive();
  const Hardware& hardware = device_.hardware();
  // On a device without threads, clFinish returns while commands still wait for a user event.
  if (hardware.serves_one_thread() || (hardware.is_threadless() && is_lent())) return take_step(step, nullptr);
  backlog_->keep_pace();
  if (is_lent() && hardware.nvidia_sm > 0) require_room_for_stop(*backlog_);
  const std::lock_guard lock(holding_mutex_);
  auto stop = is_lent() ? std::make_shared<QueueStop>(device_, *callers_queue_) : nullptr;
  add_step(as_part_of_operation(*this, std::move(step)), bytes, std::move(stop));
}

void Stream::add_step(std::function<void()> step, size_t bytes, std::shared_ptr<QueueStop> stop) {
  backlog_->add([this, step = std::move(step),
                 stop = std::move(stop)]() mutable { take_step(std::exchange(step, nullptr), stop.get()); },
                bytes);
}

void Stream::take_step(const std::function<void()>& step, const QueueStop* stop) noexcept try {
  device_.require_alive();
  if (stop != nullptr) stop->await_earlier_commands();
  step();
  if (stop != nullptr) finish_commands();
} catch (...) {
  device_.mark_lost(current_failure());
  drain();  // the step may own memory that earlier commands use
}

void Stream::call(std::function<void()> function) {
  hold([this, function = std::move(function)] {
    finish_commands();
    try {
      function();
    } catch (...) {
      fail(CLSTREAM_INVALID_ARGUMENT, "a host function threw an exception");
    }
  });
}

void Stream::flush() {
  device_.settle([&] { queue_of_this_thread().flush(); });
}

void Stream::finish_commands() {
  const uint64_t before = end_.commands();
  confirm(device_, [&] { queue_of_this_thread().finish(); });
  end_.set(before, {&device_, {}});
}

// A new marker is not reached at once, so a host that polls must get to see the same one again.
bool Stream::is_idle() {
  device_.require_alive();
  if (is_held()) return false;
  if (const auto known = is_lent() ? std::nullopt : end_.get()) {
    flush();  // a copy's own event may be the end
    return known->reached();
  }
  const Marker marker = mark();
  // Of a lent queue nothing is known, so it gets the time that a marker takes on an idle one.
  for (const Stopwatch watch; !marker.reached(); std::this_thread::yield()) {
    if (!is_lent() || watch.seconds() >= 1e-3) return false;
  }
  return true;
}

bool Stream::is_known_to_be_idle() {
  const auto known = is_held() || is_lent() ? std::nullopt : end_.get();
  bool has_no_work = known.has_value();
  if (known && known->event() != nullptr) device_.settle([&] { has_no_work = has_succeeded(known->event); });
  return has_no_work;
}

// One stream's thread must not wait for another's, which may be waiting for it.
bool Stream::drain() noexcept {
  if (!Backlog::is_any_on_this_thread()) backlog_->wait();
  if (is_held() && Backlog::is_any_on_this_thread() && !backlog_->is_on_this_thread()) return false;
  for (int attempt = 0; attempt < 2; ++attempt) {
    const cl_int code = clFinish(queue_of_this_thread()());
    if (code == CL_SUCCESS) {
      note_ended_commands(device_);
      return true;
    }
    device_.mark_lost({CLSTREAM_DRIVER_ERROR, fmt::format("clFinish failed with OpenCL error {}", code)});
  }
  return false;
}

Marker Stream::mark() {
  if (!is_held()) return mark_now();
  // Whether the step is taken or left out, its end gives the marker its event.
  struct Later {
    std::promise<cl::Event> promise;
    cl::Event event;
    ~Later() { promise.set_value(std::move(event)); }
  };
  auto later = std::make_shared<Later>();
  Marker marker{&device_, {}, kind_.timed, later->promise.get_future()};
  hold([this, later = std::move(later)] { later->event = mark_now().event; });
  return marker;
}

Marker Stream::mark_now() {
  device_.require_alive();
  const uint64_t before = end_.commands();
  const std::optional<Marker> known = avoids_markers() ? end_.get() : std::nullopt;
  Marker marker = known.value_or(Marker{&device_, {}, kind_.timed});
  if (!known) queue().enqueueMarkerWithWaitList(nullptr, &marker.event);
  // It may fail like any command, and perhaps only another queue will wait for it.
  if (!known && may_hide_command_errors(device_)) unconfirmed_.add(marker.event);
  // Another queue may only wait for a flushed command, and hosts poll events with no other call.
  flush();
  end_.set(before, marker);
  return marker;
}

// An OpenCL event means nothing in another device's context, so there a thread has to wait.
void Stream::wait_for(const Marker& marker) {
  if (marker.device == nullptr) return;
  marker.device->require_alive();
  if (is_held() || marker.is_held() || marker.device != &device_) return hold([this, marker] { wait_now(marker); });
  wait_now(marker);
}

void Stream::wait_now(const Marker& marker) {
  const cl::Event& awaited = marker.final_event();
  marker.device->require_alive();
  if (awaited() == nullptr) return;
  if (marker.device != &device_) return confirm(*marker.device, [&] { awaited.wait(); });
  // The queue's own order sees to that, and behind a barrier its end would be unknown.
  const auto is_own = [&] { return awaited.getInfo<CL_EVENT_COMMAND_QUEUE>()() == queue()(); };
  if (avoids_markers() && is_own()) return;
  const std::vector<cl::Event> events{awaited};
  submit_now(labelled("wait", "wait"), [&](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueBarrierWithWaitList(&events, event);
  });
}

}  // namespace clstream::core
