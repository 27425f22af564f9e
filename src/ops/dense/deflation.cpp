#include "ops/dense/deflation.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <numeric>

namespace clstream::core::dense {
namespace {

// By rising poles, with weights whose squares add up to 1.
std::vector<Slot> slots_before_deflation(Merge merge, double torn, std::span<const Ends> ends) {
  std::vector<Slot> slots;
  for (const int column : by_rising_value(ends, merge.begin, merge.end)) {
    const Ends& own = ends[column];
    const double weight = column < merge.middle ? own.last : std::copysign(1.0, torn) * own.first;
    slots.push_back({own.value, weight / std::numbers::sqrt2, 2 * std::abs(torn), 1, 0, column, -1, merge.begin,
                     merge.middle, merge.end, 0});
  }
  return slots;
}

// Turns the two so that the second gets all their weight, if that couples their poles by no more than the tolerance.
bool deflates_by_rotation(Slot& first, Slot& second, double tolerance) {
  const double weight = std::hypot(first.weight, second.weight);
  const double cosine = second.weight / weight;
  const double sine = -first.weight / weight;
  const double gap = second.pole - first.pole;
  if (std::abs(gap * cosine * sine) > tolerance) return false;
  first.pole += gap * sine * sine;
  second.pole -= gap * sine * sine;
  second.weight = weight;
  first.cosine = cosine, first.sine = sine, first.partner = second.column;
  return true;
}

}  // namespace

std::vector<int> by_rising_value(std::span<const Ends> ends, int begin, int end) {
  std::vector<int> columns(end - begin);
  std::iota(columns.begin(), columns.end(), begin);
  std::ranges::stable_sort(columns, {}, [&](int column) { return ends[column].value; });
  return columns;
}

void plan_merge(Merge merge, double torn, std::span<const Ends> ends, std::span<Slot> slots) {
  constexpr double least_scale = 1e-30;  // keeps the secular equation far from underflow
  std::vector<Slot> all = slots_before_deflation(merge, torn, ends);
  const double largest_pole = std::max(std::abs(all.front().pole), std::abs(all.back().pole));
  const double tolerance = 4 * DBL_EPSILON * std::max({largest_pole, all.front().coupling, least_scale});
  std::vector<Slot> kept;
  std::vector<Slot> deflated;
  for (Slot& slot : all) {
    const bool has_weight = slot.coupling * std::abs(slot.weight) > tolerance;
    if (has_weight && !kept.empty() && deflates_by_rotation(kept.back(), slot, tolerance)) {
      deflated.push_back(kept.back());
      kept.pop_back();
    }
    (has_weight ? kept : deflated).push_back(slot);
  }
  const std::span own = slots.subspan(merge.begin, all.size());
  std::ranges::copy(deflated, std::ranges::copy(kept, own.begin()).out);
  for (Slot& slot : own) slot.kept_end = merge.begin + static_cast<int>(kept.size());
}

}  // namespace clstream::core::dense
