// The matrix is torn into single elements, so no other solver is needed for the leaves. Then all merges of a level run
// side by side, and the host waits once for each level.
#include "ops/dense/tridiagonal.hpp"

#include <cmath>

#include "ops/dense/deflation.hpp"

namespace clstream::core::dense {
namespace {

// So many, of nearly equal widths.
std::vector<Merge> merges_of(int64_t order, int64_t count) {
  const auto bound = [&](int64_t halves) { return static_cast<int>(halves * order / (2 * count)); };
  std::vector<Merge> merges(count);
  for (int64_t i = 0; i < count; ++i) merges[i] = {bound(2 * i), bound(2 * i + 1), bound(2 * i + 2)};
  return merges;
}

class Merger {
public:
  Merger(const Steps& steps, const Tridiagonal& matrix)
      : steps_(steps), torn_(matrix.off_diagonal), order_(std::ssize(matrix.diagonal)) {
    for (const double element : matrix.diagonal) ends_.push_back({element, 1, 1});
    for (size_t i = 0; i < torn_.size(); ++i)
      ends_[i].value -= std::abs(torn_[i]), ends_[i + 1].value -= std::abs(torn_[i]);
  }

  void merge_level(const std::vector<Merge>& merges) {
    const Kernels& kernels = steps_.kernels;
    const Range each = one_item_each(order_);
    slots_.upload(planned(merges).data(), steps_.stream);
    kernels.find_roots.launch(steps_.stream, one_item_each(order_ * kernels.lanes), slots_, roots_, int(order_));
    kernels.fit_weights.launch(steps_.stream, each, slots_, roots_, weights_, int(order_));
    kernels.form_mixing.launch(steps_.stream, each, slots_, roots_, weights_, whole(mixing_), order_);
    mix(merges);
    std::swap(vectors_, merged_);
    kernels.read_ends.launch(steps_.stream, each, slots_, roots_, whole(vectors_), new_ends_, order_);
    new_ends_.download(ends_.data(), steps_.stream);
  }

  [[nodiscard]] std::vector<double> sorted(int64_t first, const Matrix& to) const {
    const std::vector<int> columns = by_rising_value(ends_, 0, int(order_));
    if (to.columns > 0) {
      const auto chosen = steps_.new_span<int>(to.columns);
      chosen.upload(&columns[first], steps_.stream);
      steps_.kernels.place_vectors.launch(steps_.stream, one_item_each(order_, to.columns), steps_.array_at(to.data),
                                          to.ld, whole(vectors_), chosen, order_, int(to.columns));
    }
    std::vector<double> values(order_);
    std::ranges::transform(columns, values.begin(), [&](int column) { return ends_[column].value; });
    return values;
  }

private:
  [[nodiscard]] std::vector<Slot> planned(const std::vector<Merge>& merges) const {
    std::vector<Slot> slots(order_);
    for (const Merge& merge : merges) {
      const bool has_two_parts = merge.begin < merge.middle && merge.middle < merge.end;
      plan_merge(merge, has_two_parts ? torn_[merge.middle - 1] : 0, ends_, slots);
    }
    return slots;
  }

  void mix(const std::vector<Merge>& merges) const {
    constexpr int64_t widest_without_gemm = 128;
    if (const int64_t widest = ceil_div(order_, std::ssize(merges)); widest <= widest_without_gemm) {
      return steps_.kernels.mix_small.launch(steps_.stream, one_item_each(widest, order_), slots_, whole(vectors_),
                                             whole(mixing_), whole(merged_), order_);
    }
    for (const auto [begin, middle, end] : merges) {
      for (const auto& [first, size] : {std::pair(begin, middle - begin), std::pair(middle, end - middle)}) {
        steps_.multiply(block_of(merged_, first, begin, size, end - begin), 1,
                        {block_of(vectors_, first, first, size, size)},
                        {block_of(mixing_, begin, first, end - begin, size), 'T'}, 0);
      }
    }
  }

  [[nodiscard]] Matrix new_square() const { return steps_.new_matrix(order_, order_, ElementType{}); }

  const Steps& steps_;
  const std::vector<double>& torn_;
  int64_t order_;
  std::vector<Ends> ends_;
  Matrix vectors_ = new_square(), merged_ = new_square(), mixing_ = new_square();
  Span<Slot> slots_ = steps_.new_span<Slot>(order_);
  Span<double> roots_ = steps_.new_span<double>(2 * order_), weights_ = steps_.new_span<double>(order_);
  Span<Ends> new_ends_ = steps_.new_span<Ends>(order_);
};

}  // namespace

std::vector<double> eigenvalues_of(const Steps& steps, const Tridiagonal& matrix, int64_t first,
                                   const Matrix& vectors) {
  Merger merger(steps, matrix);
  const size_t order = matrix.diagonal.size();
  for (size_t count = std::bit_ceil(std::max<size_t>(order, 2)) / 2; count > 0; count /= 2)
    merger.merge_level(merges_of(order, count));
  return merger.sorted(first, vectors);
}

}  // namespace clstream::core::dense
