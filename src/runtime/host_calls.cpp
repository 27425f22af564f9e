#include "runtime/host_calls.hpp"

#include <deque>
#include <map>

#include "base/thread.hpp"
#include "runtime/stream.hpp"

namespace clstream::core {
namespace {

thread_local bool is_in_host_function = false;

// On a lost device the function is left out, since what it would read cannot be trusted.
void run_after(const Marker& turn, const std::function<void()>& function) noexcept {
  Device& device = *turn.device;
  try {
    // Not turn.wait(), which after a failure waits for all streams, and so for this very call.
    if (turn.event() != nullptr) device.settle([&] { turn.event.wait(); });
    note_ended_commands(device);
    is_in_host_function = true;
    if (function && !device.is_lost()) function();
  } catch (...) {
    device.mark_lost({CLSTREAM_INVALID_ARGUMENT, "a host function threw an exception"});
  }
  is_in_host_function = false;
}

struct HostCall {
  Marker turn;
  std::function<void()> function;  // empty if the call could not be queued
  cl::UserEvent returned;

  void run() noexcept {
    run_after(turn, function);
    function = nullptr;  // what it holds is gone before the stream goes on
    clSetUserEventStatus(returned(), CL_COMPLETE);
  }
};

// A stream has an entry for as long as its thread runs.
struct HostCalls {
  Mutex mutex;  // before those of a stream
  std::map<const Stream*, std::deque<HostCall>> waiting;
};

std::optional<HostCall> take_host_call(const Stream* stream) {
  auto& calls = immortal<HostCalls>();
  const std::lock_guard lock(calls.mutex);
  auto& waiting = calls.waiting[stream];
  if (waiting.empty()) return calls.waiting.erase(stream), std::nullopt;
  HostCall call = std::move(waiting.front());
  waiting.pop_front();
  return call;
}

void serve_host_calls(const Stream* stream) {
  while (auto call = take_host_call(stream)) call->run();
}

}  // namespace

void call_in_order(Stream& stream, std::function<void()> function) {
  stream.device().require_alive();
  refuse_wait_in_host_function();
  // There, clFinish returns while commands still wait for a user event.
  if (stream.device().hardware().is_threadless()) return run_after(stream.mark(), function);
  auto& calls = immortal<HostCalls>();
  const std::lock_guard lock(calls.mutex);
  if (!calls.waiting.contains(&stream)) start_thread([&stream] { serve_host_calls(&stream); });
  auto& waiting = calls.waiting[&stream];
  // Listed before the stream is made to wait, so that no failure can leave it waiting for ever.
  HostCall& call = waiting.emplace_back(HostCall{stream.mark(), {}, cl::UserEvent(stream.device().context())});
  stream.wait_for({&stream.device(), call.returned});
  call.function = std::move(function);
}

void refuse_wait_in_host_function() { require(!is_in_host_function, "a host function must not call clstream"); }

}  // namespace clstream::core
