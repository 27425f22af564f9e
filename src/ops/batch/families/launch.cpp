#include "ops/batch/families/launch.hpp"

#include <algorithm>

namespace clstream::core {
namespace {

int64_t origin(const Products& products, const Array& operand) {
  return operand.start - int64_t{products.layout.index_base} * products.type.components;
}

// Those that share one run.
int team_count(const Products& products, int part_m, int part_n) {
  const auto parts = [&](Shape shape) { return int64_t{parts_in(shape.m, part_m)} * parts_in(shape.n, part_n); };
  if (products.is_pure()) return static_cast<int>(parts(products.largest));
  // Teams beyond a block's parts leave at once, which costs less than waiting for a few to work through a large block.
  constexpr int64_t most_teams = 1024;
  return static_cast<int>(std::min({parts(products.largest), 4 * parts(products.typical), most_teams}));
}

// It fills the GPU with whole waves of teams, so that none of it idles at the end.
int balanced_run(const Hardware& hardware, const Products& products, int teams, int resident, int longest) {
  // A long run of unrelated blocks saves no atomics, and their unequal sizes balance worse.
  if (products.scattered && !products.is_pure()) longest = std::min(longest, 2);
  const int64_t wave = int64_t{hardware.compute_units} * resident;
  const int run = even_part(parts_in(std::min<int64_t>(int64_t{products.count()} * teams, INT_MAX), wave), longest);
  require(int64_t{parts_in(products.count(), run)} * teams <= INT_MAX,
          "{} products of {} are more than one launch can index: split the batch", products.count(),
          products.largest.name());
  return run;
}

}  // namespace

void launch_in_teams(Kernel& kernel, Stream& stream, const Products& products, Teams teams, int longest_run) {
  const int per_run = team_count(products, teams.part_m, teams.part_n);
  const int run = balanced_run(stream.device().hardware(), products, per_run, teams.resident, longest_run);
  const int groups = parts_in(int64_t{parts_in(products.count(), run)} * per_run, teams.per_group);
  launch_batch(kernel, stream, Grid(groups, teams.items * teams.per_group), products, run, per_run);
}

KernelArguments::KernelArguments(const Products& products, int run, int teams)
    : a(origin(products, products.a)),
      b(origin(products, products.b)),
      c(origin(products, products.c)),
      records(products.records.start + products.layout.first_offset_field()),
      alpha(products.type.scalar_bytes(products.alpha)),
      count(products.count()),
      stride(products.layout.stride),
      shape(products.largest),
      transposed_up_to(products.transposed_up_to),
      run(run),
      teams(teams),
      bin_width(products.bin_width()) {}

}  // namespace clstream::core
