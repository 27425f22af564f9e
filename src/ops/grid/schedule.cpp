#include "ops/grid/schedule.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <numeric>
#include <utility>

namespace clstream::core::grid {
namespace {

// Smaller bins and longer runs mean fewer tasks that miss a tile, and fewer atomic adds. But a bin must hold a run, and
// a run's tiles must keep a GPU busy.
constexpr int bin_width = 12;
constexpr int longest_run = 256;

constexpr auto key_of = [](const auto& entry) { return std::bit_cast<uint64_t>(entry.key); };

// Tasks that run at the same time find each other's points in the cache if they have about one size and place.
unsigned likeness_of(const Sphere& sphere, const Level& level) {
  constexpr int grain = 3;  // in steps
  constexpr int grains = bin_width / grain;
  auto likeness = static_cast<unsigned>(std::min(sphere.radius * level.steps_per_length[0] / grain, 31.0));
  for (int i = 2; i >= 0; --i) likeness = likeness * grains + sphere.anchor[i] % bin_width / grain;
  return likeness;
}

}  // namespace

void Schedule::add(const Sphere& sphere, const Level& level, int method, int degree) {
  Key key{};
  key.x = sphere.anchor[0] / bin_width;
  key.y = sphere.anchor[1] / bin_width;
  key.z = sphere.anchor[2] / bin_width;
  key.mask = sphere.mask;
  key.level = sphere.level;
  key.degree = degree;
  key.method = method;
  entries_.push_back({key, static_cast<int>(entries_.size()), likeness_of(sphere, level)});
  bounds_.push_back({{sphere.anchor[0], sphere.anchor[1], sphere.anchor[2]}, static_cast<float>(sphere.radius)});
}

// Stable, and by digits, of which most are the same in all numbers. A comparing sort takes longer than all the rest of
// a list's making.
void Schedule::sort_by(const auto& number_of) {
  constexpr int digit_bits = 11;
  uint64_t varying = 0;
  for (const Entry& entry : entries_) varying |= number_of(entry) ^ number_of(entries_.front());
  std::vector<Entry> sorted(entries_.size());
  for (int shift = 0; shift < 64 && varying >> shift != 0; shift += digit_bits) {
    shift += std::countr_zero(varying >> shift);
    const auto digit = [&](const Entry& entry) { return number_of(entry) >> shift & ((1 << digit_bits) - 1); };
    std::array<int, 1 << digit_bits> places{};
    for (const Entry& entry : entries_) ++places[digit(entry)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0);
    for (const Entry& entry : entries_) sorted[places[digit(entry)]++] = entry;
    entries_.swap(sorted);
  }
}

// Its tiles cover the box around its spheres, which are seldom as wide as its widest or spread over the whole bin.
Run Schedule::run_of(std::span<const Entry> entries, const Level& level) const {
  constexpr std::array tile{TILE_X, TILE_Y, TILE_Z};
  std::array low{INT_MAX, INT_MAX, INT_MAX};
  std::array high{INT_MIN, INT_MIN, INT_MIN};
  for (const Entry& entry : entries) {
    const Bound& bound = bounds_[entry.task];
    for (int i = 0; i < 3; ++i) {
      // A sphere's middle lies up to a step above its anchor.
      const auto reach = static_cast<int>(bound.radius * (1 + 1e-6) * level.steps_per_length[i] + 1e-6);
      low[i] = std::min(low[i], bound.anchor[i] - reach);
      high[i] = std::max(high[i], bound.anchor[i] + reach + 1);
    }
  }
  Run run{};
  run.level = entries.front().key.level;
  run.mask = entries.front().key.mask;
  for (int i = 0; i < 3; ++i) run.corner[i] = low[i], run.tiles[i] = (high[i] - low[i]) / tile[i] + 1;
  return run;
}

std::vector<int> Schedule::finish(std::span<const Level> levels) {
  sort_by([](const Entry& entry) { return uint64_t{entry.likeness}; });
  sort_by(key_of);
  long tiles = 0;
  for (size_t first = 0, end = 0; first < entries_.size(); first = end) {
    const Key key = entries_[first].key;
    const size_t limit = std::min(entries_.size(), first + longest_run);
    while (end < limit && key_of(entries_[end]) == key_of(entries_[first])) ++end;
    const Section section{static_cast<int>(key.method), static_cast<int>(key.degree), static_cast<int>(runs.size()), 0};
    if (sections.empty() || sections.back().method != section.method || sections.back().degree != section.degree)
      sections.push_back(section);
    sections.back().end_run = section.first_run + 1;
    Run& run = runs.emplace_back(run_of(std::span(entries_).subspan(first, end - first), levels[key.level]));
    run.first_task = static_cast<int>(first);
    run.first_tile = tiles;
    tiles += long{run.tiles[0]} * run.tiles[1] * run.tiles[2];
  }
  runs.push_back({tiles, static_cast<int>(entries_.size()), {}, {}, 0, 0});
  std::vector<int> order(entries_.size());
  std::ranges::transform(entries_, order.begin(), &Entry::task);
  entries_ = std::vector<Entry>();
  return order;
}

std::vector<Bound> Schedule::take_bounds(std::span<const int> order) {
  std::vector<Bound> in_order(order.size());
  std::ranges::transform(order, in_order.begin(), [&](int task) { return bounds_[task]; });
  bounds_ = std::vector<Bound>();
  return in_order;
}

std::vector<Section> Schedule::cut(const Section& section, size_t most_tasks) const {
  std::vector<Section> parts;
  for (Section part = section; part.first_run < section.end_run; part.first_run = part.end_run) {
    const auto fits = [&](const Run& next) {
      return std::cmp_less_equal(next.first_task - first_task(part), most_tasks);
    };
    const auto beyond =
        std::partition_point(runs.begin() + part.first_run + 2, runs.begin() + section.end_run + 1, fits);
    part.end_run = static_cast<int>(beyond - runs.begin()) - 1;
    parts.push_back(part);
  }
  return parts;
}

}  // namespace clstream::core::grid
