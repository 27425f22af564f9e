#include "runtime/operations.hpp"

#include <deque>

#include "base/log.hpp"
#include "base/once.hpp"
#include "runtime/summary.hpp"
#include "runtime/timeline.hpp"

namespace clstream::core {
namespace {

// Of a host that gets further ahead, the summary has all the work, but the rate of a part.
constexpr size_t most_untimed_operations = 4096;

struct Operation {
  std::optional<int> track;
  cl::Event first, last;
  std::string what, how;
  double flops = 0;
};

thread_local const Stream* operations_stream = nullptr;
thread_local Operation open_operation;

struct UntimedOperations {
  Mutex mutex;
  std::deque<Operation> oldest_first;
};

}  // namespace

void begin_operation(const Stream& stream) {
  abandon_operation();
  if (wants(Detail::summary) || has_timeline()) operations_stream = &stream;
}

void abandon_operation() noexcept {
  if (std::exchange(operations_stream, nullptr) != nullptr) open_operation = {};
}

bool is_in_operation(const Stream& stream) { return operations_stream == &stream; }

void add_to_operation(const Stream& stream, std::optional<int> track, const cl::Event& command) noexcept try {
  if (!is_in_operation(stream)) return;
  open_operation.track = track;
  if (open_operation.first() == nullptr) open_operation.first = cl::Event(command);
  open_operation.last = cl::Event(command);
} catch (const cl::Error&) {
  operations_stream = nullptr;  // the command is queued, so only the report may suffer
}

void end_operation(const std::string& what, const std::string& how, double flops) {
  if (std::exchange(operations_stream, nullptr) == nullptr) return;
  Operation operation = std::exchange(open_operation, {});
  if (operation.last() == nullptr) return;
  note_work(what, how, 1, flops);
  if (operation.track) {
    add_to_timeline(*operation.track,
                    {.name = what, .category = "call", .shape = how, .flops = flops, .first = operation.first},
                    operation.last);
  }
  operation.what = what, operation.how = how, operation.flops = flops;
  auto& untimed = immortal<UntimedOperations>();
  const std::lock_guard lock(untimed.mutex);
  if (untimed.oldest_first.size() < most_untimed_operations) untimed.oldest_first.push_back(std::move(operation));
}

void time_ended_operations() noexcept try {
  if (!wants(Detail::summary) && !has_timeline()) return;
  auto& untimed = immortal<UntimedOperations>();
  const std::lock_guard lock(untimed.mutex);
  auto& operations = untimed.oldest_first;
  while (!operations.empty() && operations.front().last.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE) {
    const Operation ended = std::move(operations.front());
    operations.pop_front();
    if (const auto times = device_times(ended.first, ended.last))
      note_time(ended.what, ended.how, ended.flops, 1e-9 * static_cast<double>(times->end - times->start));
  }
} catch (...) {
  return;  // a failed command has no times, and the wait reports it
}

}  // namespace clstream::core
