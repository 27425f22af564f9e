#include "ops/grid/sums.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace clstream::core::grid {
namespace {

constexpr size_t head_size = sizeof(SumsHead) / sizeof(double);
using HeadAsDoubles = std::array<double, head_size>;

constexpr int exponent_bias = 1022;  // for a fraction below 1
constexpr int lowest_top = -980;     // whose scale is still finite

}  // namespace

Sums::Sums(Workspace& work, Span<double> results, Buffer<double>& words, bool reproducible)
    : work_(work), results_(results) {
  if (reproducible && results.size() > 0) words_ = work.room(words, head_size + 3 * results.size());
}

void Sums::clear() const {
  target().zero(*work_.stream);
  if (!words_) return;
  const SumsHead head{std::ldexp(1.0, SUM_WORD_BITS - top_), static_cast<long>(results_.size()), 0, {}};
  words_->subspan(0, head_size).upload(std::bit_cast<HeadAsDoubles>(head).data(), *work_.stream);
}

// The largest addend does not depend on the order either, so each run makes the same attempts.
bool Sums::finish(const Kernels& kernels) {
  if (!words_) return true;
  HeadAsDoubles head{};
  words_->subspan(0, head_size).download(head.data(), *work_.stream);
  const int exponent = std::bit_cast<SumsHead>(head).largest_exponent;
  const int needed = std::max(exponent - exponent_bias, lowest_top);
  const bool is_in_first_word = needed <= top_ && needed > top_ - SUM_WORD_BITS;
  if (exponent != 0 && !is_in_first_word) return top_ = needed, false;
  const Range grid = kernels.are_for_cpu ? cpu_workers(work_.device) : Range::covering(results_.size(), 64);
  kernels.join_words->launch(*work_.stream, grid, *words_, static_cast<long>((results_.size() - 1) / grid.items[0] + 1),
                             results_);
  return true;
}

}  // namespace clstream::core::grid
