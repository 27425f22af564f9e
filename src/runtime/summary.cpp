#include "runtime/summary.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/log.hpp"
#include "runtime/stream.hpp"

namespace clstream::core {
namespace {

constexpr size_t most_rows = 20;
constexpr size_t most_kinds = 10000;
constexpr size_t most_reasons = 100;

using Heading = std::pair<std::string, std::string>;

struct Work {
  int64_t stacks = 0;
  int64_t products = 0;
  double flops = 0;
  double timed_flops = 0, seconds = 0;

  void operator+=(const Work& more) {
    stacks += more.stacks;
    products += more.products;
    flops += more.flops;
  }
};

void print_summary();

struct Summary {
  std::array<size_t, static_cast<size_t>(Total::count)> totals{};
  size_t peak_bytes = 0;
  std::map<Heading, Work> work;
  Work unlisted_work;
  std::map<std::string, int64_t, std::less<>> declined;

  // At exit, because hosts finalize never, or several times. Printing calls no driver, so it is safe there.
  Summary() { std::atexit(print_summary); }
  size_t& operator[](Total total) { return totals[static_cast<size_t>(total)]; }
};

void update(const auto& change) {
  if (is_forked() || !wants(Detail::summary)) return;
  change(*immortal<Locked<Summary>>().lock());
}

std::string row(const Heading& kind, const Work& work) {
  const std::string rate = work.seconds > 0 ? fmt::format(" {:>10.1f}", 1e-9 * work.timed_flops / work.seconds) : "";
  return fmt::format("\n  {:<32} {:<18} {:>9} {:>12} {:>12.3f}{}", kind.first, kind.second, work.stacks, work.products,
                     1e-9 * work.flops, rate);
}

std::string work_table(const Summary& summary) {
  std::vector<std::pair<Heading, Work>> rows(summary.work.begin(), summary.work.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& entry) { return entry.second.flops; });
  std::string table = fmt::format("\n  {:<32} {:<18} {:>9} {:>12} {:>12} {:>10}", "shape", "kernels", "stacks",
                                  "products", "GFLOP", "GFLOP/s");
  Work others = summary.unlisted_work;
  Work total = others;
  for (size_t i = 0; i < rows.size(); ++i) {
    total += rows[i].second;
    if (i < most_rows) table += row(rows[i].first, rows[i].second);
    if (i >= most_rows) others += rows[i].second;
  }
  if (others.stacks > 0) table += row({"others", ""}, others);
  return table + row({"total", ""}, total);
}

void print_summary() {
  update([](Summary& summary) {
    const auto megabytes = [](size_t bytes) { return 1e-6 * static_cast<double>(bytes); };
    std::string text = work_table(summary);
    text += fmt::format("\n  copied: {:.1f} MB to the device, {:.1f} MB from it, {:.1f} MB within it",
                        megabytes(summary[Total::bytes_uploaded]), megabytes(summary[Total::bytes_downloaded]),
                        megabytes(summary[Total::bytes_copied]));
    text += fmt::format("\n  peak device memory: {:.1f} MB\n  kernels: {} built, {} loaded from the cache",
                        megabytes(summary.peak_bytes), summary[Total::programs_built], summary[Total::programs_loaded]);
    if (summary.declined.empty()) text += "\n  declined stacks: none";
    for (const auto& [reason, count] : summary.declined) text += fmt::format("\n  declined {}: {}", count, reason);
    say("summary{}", text);
  });
}

// Some of the work of that kind has taken so long.
void note_time(const std::string& kind, const std::string& kernel, double flops, double seconds) {
  update([&](Summary& summary) {
    const auto found = summary.work.find({kind, kernel});
    if (found == summary.work.end() || flops <= 0) return;
    found->second.timed_flops += flops;
    found->second.seconds += seconds;
  });
}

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

using UntimedOperations = Locked<std::deque<Operation>>;  // oldest first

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
  const auto untimed = immortal<UntimedOperations>().lock();
  if (untimed->size() < most_untimed_operations) untimed->push_back(std::move(operation));
}

}  // namespace

void add_to_total(Total total, size_t amount) {
  update([&](Summary& summary) { summary[total] += amount; });
}

void note_memory_in_use(size_t bytes) {
  update([&](Summary& summary) { summary.peak_bytes = std::max(summary.peak_bytes, bytes); });
}

void note_work(const std::string& kind, const std::string& kernel, int64_t products, double flops) {
  update([&](Summary& summary) {
    const bool listed = summary.work.size() < most_kinds || summary.work.contains({kind, kernel});
    (listed ? summary.work[{kind, kernel}] : summary.unlisted_work) += {1, products, flops};
  });
}

void note_declined_stack(std::string_view reason) {
  update([&](Summary& summary) {
    const bool listed = summary.declined.size() < most_reasons || summary.declined.contains(reason);
    ++summary.declined[std::string(listed ? reason : "for other reasons")];
  });
}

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
  const auto untimed = immortal<UntimedOperations>().lock();
  while (!untimed->empty() && has_ended(untimed->front().last)) {
    const Operation ended = std::move(untimed->front());
    untimed->pop_front();
    if (const auto times = device_times(ended.first, ended.last))
      note_time(ended.what, ended.how, ended.flops, 1e-9 * static_cast<double>(times->end - times->start));
  }
} catch (...) {
  return;  // a failed command has no times, and the wait reports it
}

}  // namespace clstream::core
