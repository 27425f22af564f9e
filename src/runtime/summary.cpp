#include "runtime/summary.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "base/log.hpp"
#include "base/once.hpp"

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
  Mutex mutex;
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
  auto& summary = immortal<Summary>();
  const std::lock_guard lock(summary.mutex);
  change(summary);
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
    if (i < most_rows) {
      table += row(rows[i].first, rows[i].second);
    } else {
      others += rows[i].second;
    }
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

void note_time(const std::string& kind, const std::string& kernel, double flops, double seconds) {
  update([&](Summary& summary) {
    const auto found = summary.work.find({kind, kernel});
    if (found == summary.work.end() || flops <= 0) return;
    found->second.timed_flops += flops;
    found->second.seconds += seconds;
  });
}

void note_declined_stack(std::string_view reason) {
  update([&](Summary& summary) {
    const bool listed = summary.declined.size() < most_reasons || summary.declined.contains(reason);
    ++summary.declined[std::string(listed ? reason : "for other reasons")];
  });
}

}  // namespace clstream::core
