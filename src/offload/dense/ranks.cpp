#include "offload/dense/ranks.hpp"

namespace clstream::core::dense {
namespace {

using GridInfo = void(const int* context, int* rows, int* columns, int* row, int* column);
using Sum = void(const int* context, const char* scope, const char* topology, const int* rows, const int* columns,
                 double* numbers, const int* ld, const int* to_row, const int* to_column);
using Redistribute = void(const int* rows, const int* columns, const void* from, const int* from_row,
                          const int* from_column, const Distribution*, void* to, const int* to_row,
                          const int* to_column, const Distribution*, const int* context);

void* needed(const Finder& find, const char* name) {
  void* const function = find(name);
  require(function != nullptr, "the program has no {}", name);
  return function;
}

}  // namespace

int64_t Axis::count(int64_t length, int64_t block, int first_rank) const {
  const int64_t cycle = block * ranks;
  return length / cycle * block + std::clamp<int64_t>(length % cycle - first_block(first_rank) * block, 0, block);
}

Ranks::Ranks(int context, const Finder& find) : context_(context) {
  reinterpret_cast<GridInfo*>(needed(find, "blacs_gridinfo_"))(&context, &rows.ranks, &columns.ranks, &rows.own,
                                                               &columns.own);
  require(rows.ranks > 0 && rows.own >= 0, "this process is not in the context {}", context);
  sum_ = needed(find, "dgsum2d_");
  redistribute_real_ = needed(find, "pdgemr2d_");
  redistribute_complex_ = needed(find, "pzgemr2d_");
}

void Ranks::add_up(std::span<double> numbers) const {
  const auto size = static_cast<int>(numbers.size());
  const int one = 1;
  const int all = -1;
  if (count() > 1) reinterpret_cast<Sum*>(sum_)(&context_, "A", " ", &size, &one, numbers.data(), &size, &all, &all);
}

// The others add -0, which changes no number's bits.
void Ranks::spread(std::span<double> numbers) const {
  if (!is_first()) std::ranges::fill(numbers, -0.0);
  add_up(numbers);
}

bool Ranks::all_agree(bool is_true_here) const {
  double objections = is_true_here ? 0 : 1;
  add_up({&objections, 1});
  return objections == 0;
}

void Ranks::redistribute(const Share& share, int64_t first_column, const Matrix& strip, bool gathers) const {
  const auto height = static_cast<int>(strip.rows);
  const auto width = static_cast<int>(strip.columns);
  const int one = 1;
  const auto column = static_cast<int>(first_column + 1);
  double unused = 0;
  void* const data = is_first() ? static_cast<void*>(strip.data) : &unused;
  const Distribution on_first{1, context_, height, width, height, width, 0, 0, height};
  auto* const move = reinterpret_cast<Redistribute*>(strip.element_bytes == sizeof(double) ? redistribute_real_
                                                                                           : redistribute_complex_);
  gathers
      ? move(&height, &width, share.data, &one, &column, &share.distribution, data, &one, &one, &on_first, &context_)
      : move(&height, &width, data, &one, &one, &on_first, share.data, &one, &column, &share.distribution, &context_);
}

}  // namespace clstream::core::dense
