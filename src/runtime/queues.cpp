#include "runtime/queues.hpp"

#include <array>

#include "base/log.hpp"
#include "base/thread.hpp"
#include "runtime/timeline.hpp"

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

}  // namespace

QueueStop::QueueStop(Device& device, const cl::CommandQueue& queue) : lifted_(device.context()) {
  const std::vector<cl::Event> events{lifted_};
  queue.enqueueMarkerWithWaitList(nullptr, &reached_);
  device.settle([&] { queue.flush(); });
  queue.enqueueBarrierWithWaitList(&events);
}

Queues::Queues(Device& device, StreamKind kind) : device_(device), kind_(kind), first_(create_queue(device, kind)) {}

std::shared_ptr<QueueStop> Queues::lend(bool has_backlog) {
  if (is_lent()) return nullptr;
  second_ = create_queue(device_, kind_);
  auto stop = has_backlog ? std::make_shared<QueueStop>(device_, second_) : nullptr;
  (has_backlog ? of_callers_ : of_backlog_) = &second_;
  return stop;
}

std::shared_ptr<QueueStop> Queues::stop_strangers() {
  return is_lent() ? std::make_shared<QueueStop>(device_, of_callers()) : nullptr;
}

}  // namespace clstream::core
