#include "runtime/operations.hpp"

#include <deque>

#include "base/log.hpp"
#include "base/once.hpp"
#include "runtime/stream.hpp"
#include "runtime/summary.hpp"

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

struct OpenOperation : Operation {
  std::shared_ptr<Stream> stream;
};

// The first has no destructor, so that it can still be asked while the thread ends.
thread_local const Stream* operations_stream = nullptr;
thread_local std::shared_ptr<OpenOperation> open_operation;

struct UntimedOperations {
  Mutex mutex;
  std::deque<Operation> oldest_first;
};

void continue_operation(std::shared_ptr<OpenOperation> operation) {
  operations_stream = operation->stream.get();
  open_operation = std::move(operation);
}

void report_operation(Operation operation) {
  if (operation.last() == nullptr) return;
  const auto& [track, first, last, what, how, flops] = operation;
  note_work(what, how, 1, flops);
  if (track)
    add_to_timeline(*track, {.name = what, .category = "call", .shape = how, .flops = flops, .first = first}, last);
  auto& untimed = immortal<UntimedOperations>();
  const std::lock_guard lock(untimed.mutex);
  if (untimed.oldest_first.size() < most_untimed_operations) untimed.oldest_first.push_back(std::move(operation));
}

}  // namespace

bool has_report() { return wants(Detail::summary) || has_timeline(); }

void report_host_call(const std::string& what, const std::string& how, double flops, double seconds) {
  note_work(what, how, 1, flops);
  note_time(what, how, flops, seconds);
  add_host_work_to_timeline({.name = what, .category = "call", .shape = how, .flops = flops}, seconds);
}

void begin_operation(Stream& stream) {
  abandon_operation();
  if (has_report()) continue_operation(std::make_shared<OpenOperation>(OpenOperation{{}, stream.shared_from_this()}));
}

void abandon_operation() noexcept {
  if (std::exchange(operations_stream, nullptr) != nullptr) open_operation = nullptr;
}

bool is_in_operation(const Stream& stream) { return operations_stream == &stream; }

void add_to_operation(const Stream& stream, std::optional<int> track, const cl::Event& command) noexcept try {
  if (!is_in_operation(stream)) return;
  open_operation->track = track;
  if (open_operation->first() == nullptr) open_operation->first = cl::Event(command);
  open_operation->last = cl::Event(command);
} catch (const cl::Error&) {
  abandon_operation();  // the command is queued, so only the report may suffer
}

std::function<void()> as_part_of_operation(const Stream& stream, std::function<void()> step) {
  if (!is_in_operation(stream)) return step;
  return [operation = open_operation, step = std::move(step)] {
    continue_operation(operation);
    step();
    abandon_operation();
  };
}

void end_operation(const std::string& what, const std::string& how, double flops) {
  if (std::exchange(operations_stream, nullptr) == nullptr) return;
  const auto operation = std::move(open_operation);
  operation->what = what, operation->how = how, operation->flops = flops;
  operation->stream->in_turn([operation] { report_operation(std::move(*operation)); });
}

void time_ended_operations() noexcept try {
  if (!has_report()) return;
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
