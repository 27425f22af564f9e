// The laziest driver that the specification allows. Commands wait behind gates, which open only when the host needs
// them to. So a queue falls behind the others as far as it may, and work that nobody waits for has not happened.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "layer.hpp"

namespace layer {
namespace {

using Clock = std::chrono::steady_clock;

// One for the commands of a queue between two flushes.
struct Gate {
  cl_event closed = nullptr;  // a user event, until it opens
  bool flushed = false;
  int polls = 0;
  Clock::time_point made = Clock::now();
  std::vector<std::shared_ptr<Gate>> earlier;
};

struct Gates {
  std::mutex mutex;
  std::map<cl_command_queue, std::shared_ptr<Gate>> of_queues;
  std::map<cl_event, std::weak_ptr<Gate>> of_events;
};

Gates& gates() {
  static auto* const all = new Gates;
  return *all;
}

[[noreturn]] void would_hang(const char* cause) {
  std::fprintf(stderr, "test driver: this would hang: %s\n", cause);
  std::abort();
}

void open(Gate& gate) {
  for (const auto& earlier : std::exchange(gate.earlier, {})) open(*earlier);
  if (gate.closed == nullptr) return;
  clSetUserEventStatus(gate.closed, CL_COMPLETE);
  REAL(clReleaseEvent)(std::exchange(gate.closed, nullptr));
}

Gate& present_gate(cl_command_queue queue) {
  auto& latest = gates().of_queues[queue];
  if (latest && !latest->flushed) return *latest;
  auto* const context = ask<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  auto gate = std::make_shared<Gate>();
  gate->closed = REAL(clCreateUserEvent)(context, nullptr);
  REAL(clEnqueueBarrierWithWaitList)(queue, 1, &gate->closed, nullptr);
  if (latest) gate->earlier.push_back(latest);
  latest = gate;
  return *gate;
}

}  // namespace

bool holds() {
  static const bool wanted = std::getenv("TEST_DRIVER_HOLDS") != nullptr;
  return wanted;
}

cl_int hold(cl_command_queue queue, std::span<const cl_event> waits, cl_event* event,
            const std::function<cl_int(cl_event*)>& enqueue) {
  const std::lock_guard lock(gates().mutex);
  Gate& gate = present_gate(queue);
  for (cl_event awaited : waits) {
    const auto other = gates().of_events[awaited].lock();
    if (!other || other.get() == &gate) continue;
    if (!other->flushed) would_hang("a queue waits for a command that was not flushed");
    gate.earlier.push_back(other);
  }
  const cl_int code = enqueue(event);
  if (code == CL_SUCCESS) gates().of_events[*event] = gates().of_queues[queue];
  return code;
}

// Called by `enqueue`, and so under the lock.
void note_flush(cl_command_queue queue) {
  const std::lock_guard lock(gates().mutex);
  if (const auto& gate = gates().of_queues[queue]) gate->flushed = true;
}

// A wait flushes.
void note_wait(cl_event event) {
  const std::lock_guard lock(gates().mutex);
  const auto gate = gates().of_events[event].lock();
  if (!gate) return;
  gate->flushed = true;
  open(*gate);
}

// A poll does not. Only markers count, because the library looks at other events without needing them, except on
// NVIDIA.
void note_poll(cl_event event) {
  static const char* const pose = std::getenv("TEST_DRIVER_POSE");
  const bool all_count = pose != nullptr && std::string_view(pose).starts_with("sm_");
  const auto type = ask<cl_command_type>(REAL(clGetEventInfo), event, CL_EVENT_COMMAND_TYPE);
  const std::lock_guard lock(gates().mutex);
  const auto gate = gates().of_events[event].lock();
  if ((type != CL_COMMAND_MARKER && !all_count) || !gate || ++gate->polls < 3) return;
  if (gate->flushed) return open(*gate);
  // One thread may look at a marker many times while another, which is about to flush it, has lost its core.
  if (gate->polls > 1000 && Clock::now() - gate->made > std::chrono::seconds(20))
    would_hang("the host polls a command that was not flushed");
}

}  // namespace layer
