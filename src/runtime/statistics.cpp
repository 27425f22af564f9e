#include "runtime/statistics.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "runtime/log.hpp"
#include "runtime/once.hpp"

namespace clstream {
namespace {

constexpr size_t most_rows = 20;
constexpr size_t most_kinds = 10000;
constexpr size_t most_reasons = 100;

using Heading = std::pair<std::string, std::string>;

struct Work {
  int64_t stacks = 0;
  int64_t products = 0;
  double flops = 0;

  void operator+=(const Work& more) {
    stacks += more.stacks;
    products += more.products;
    flops += more.flops;
  }
};

void print_summary();

struct Statistics {
  std::mutex mutex;
  std::array<size_t, static_cast<size_t>(Total::count)> totals{};
  size_t peak_bytes = 0;
  std::map<Heading, Work> work;
  Work unlisted_work;
  std::map<std::string, int64_t, std::less<>> declined;

  // At exit, because hosts finalize never, or several times. Printing calls no driver, so it is safe there.
  Statistics() { std::atexit(print_summary); }
  size_t& operator[](Total total) { return totals[static_cast<size_t>(total)]; }
};

template <class Change>
void update(Change&& change) {
  if (!wants(Detail::summary)) return;
  auto& statistics = immortal<Statistics>();
  const std::lock_guard lock(statistics.mutex);
  change(statistics);
}

std::string row(const Heading& kind, const Work& work) {
  return fmt::format("\n  {:<32} {:<18} {:>9} {:>12} {:>12.3f}", kind.first, kind.second, work.stacks, work.products,
                     1e-9 * work.flops);
}

std::string work_table(const Statistics& statistics) {
  std::vector<std::pair<Heading, Work>> rows(statistics.work.begin(), statistics.work.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& entry) { return entry.second.flops; });
  std::string table =
      fmt::format("\n  {:<32} {:<18} {:>9} {:>12} {:>12}", "shape", "kernels", "stacks", "products", "GFLOP");
  Work others = statistics.unlisted_work;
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
  update([](Statistics& statistics) {
    const auto megabytes = [](size_t bytes) { return 1e-6 * static_cast<double>(bytes); };
    std::string text = work_table(statistics);
    text += fmt::format("\n  copied: {:.1f} MB to the device, {:.1f} MB from it, {:.1f} MB within it",
                        megabytes(statistics[Total::bytes_uploaded]), megabytes(statistics[Total::bytes_downloaded]),
                        megabytes(statistics[Total::bytes_copied]));
    text += fmt::format("\n  peak device memory: {:.1f} MB\n  kernels: {} built, {} loaded from the cache",
                        megabytes(statistics.peak_bytes), statistics[Total::programs_built],
                        statistics[Total::programs_loaded]);
    if (statistics.declined.empty()) text += "\n  declined stacks: none";
    for (const auto& [reason, count] : statistics.declined) text += fmt::format("\n  declined {}: {}", count, reason);
    say("summary{}", text);
  });
}

}  // namespace

void add_to_total(Total total, size_t amount) {
  update([&](Statistics& statistics) { statistics[total] += amount; });
}

void note_memory_in_use(size_t bytes) {
  update([&](Statistics& statistics) { statistics.peak_bytes = std::max(statistics.peak_bytes, bytes); });
}

void note_work(const std::string& kind, const std::string& kernel, int64_t products, double flops) {
  update([&](Statistics& statistics) {
    const bool listed = statistics.work.size() < most_kinds || statistics.work.contains({kind, kernel});
    (listed ? statistics.work[{kind, kernel}] : statistics.unlisted_work) += {1, products, flops};
  });
}

void note_declined_stack(std::string_view reason) {
  update([&](Statistics& statistics) {
    const bool listed = statistics.declined.size() < most_reasons || statistics.declined.contains(reason);
    ++statistics.declined[std::string(listed ? reason : "for other reasons")];
  });
}

}  // namespace clstream
