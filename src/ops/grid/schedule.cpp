#include "ops/grid/schedule.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace clstream::core::grid {
namespace {

// Smaller bins and longer runs mean fewer tasks that miss a tile, and fewer atomic adds. But a bin must hold a run, and
// a run's tiles must keep a GPU busy.
constexpr int bin_width = 12;
constexpr int longest_run = 256;

uint64_t number_of(const auto& entry) { return std::bit_cast<uint64_t>(entry.key); }

}  // namespace

void Schedule::add(const Sphere& sphere, int method, int degree) {
  Key key{};
  key.x = sphere.anchor[0] / bin_width;
  key.y = sphere.anchor[1] / bin_width;
  key.z = sphere.anchor[2] / bin_width;
  key.mask = sphere.mask;
  key.level = sphere.level;
  key.degree = degree;
  key.method = method;
  entries_.push_back({key, static_cast<int>(entries_.size()), static_cast<float>(sphere.radius)});
  bounds_.push_back({{sphere.anchor[0], sphere.anchor[1], sphere.anchor[2]}, entries_.back().radius});
}

// By digits, of which most are the same in all keys. A comparing sort takes longer than all the rest of a list's
// making.
void Schedule::sort() {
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

Run Schedule::run_of(std::span<const Entry> entries, const Level& level) {
  const Key key = entries.front().key;
  const std::array<uint64_t, 3> bin{key.x, key.y, key.z};
  constexpr std::array tile{TILE_X, TILE_Y, TILE_Z};
  const double radius = std::ranges::max(entries, {}, &Entry::radius).radius * (1 + 1e-6);
  Run run{};
  run.level = key.level;
  run.mask = key.mask;
  for (int i = 0; i < 3; ++i) {
    // A sphere's middle lies up to a step above its anchor.
    const auto reach = static_cast<int>(radius * level.steps_per_length[i] + 1e-6);
    run.corner[i] = static_cast<int>(bin[i]) * bin_width - reach;
    run.tiles[i] = (bin_width + 2 * reach + tile[i]) / tile[i];
  }
  return run;
}

std::vector<int> Schedule::finish(std::span<const Level> levels) {
  sort();
  long tiles = 0;
  for (size_t first = 0, end = 0; first < entries_.size(); first = end) {
    const Key key = entries_[first].key;
    const size_t limit = std::min(entries_.size(), first + longest_run);
    while (end < limit && number_of(entries_[end]) == number_of(entries_[first])) ++end;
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
