#include "batch/families/launch.hpp"

#include <algorithm>

namespace clstream::core {
namespace {

int64_t origin(const Job& job, const Array& operand) {
  return operand.start - int64_t{job.layout.index_base} * job.type.components;
}

// Those that share one run.
int team_count(const Job& job, int part_m, int part_n) {
  const auto parts = [&](Shape shape) { return int64_t{ceil_div(shape.m, part_m)} * ceil_div(shape.n, part_n); };
  if (job.is_pure()) return static_cast<int>(parts(job.largest));
  // Teams beyond a block's parts leave at once, which costs less than waiting for a few to work through a large block.
  constexpr int64_t most_teams = 1024;
  return static_cast<int>(std::min({parts(job.largest), 4 * parts(job.typical), most_teams}));
}

// It fills the GPU with whole waves of teams, so that none of it idles at the end.
int balanced_run(const Hardware& hardware, const Job& job, int teams, int resident, int longest) {
  // A long run of unrelated blocks saves no atomics, and their unequal sizes balance worse.
  if (job.scattered && !job.is_pure()) longest = std::min(longest, 2);
  const int64_t wave = int64_t{hardware.compute_units} * resident;
  const int run = even_part(ceil_div(std::min<int64_t>(int64_t{job.count()} * teams, INT_MAX), wave), longest);
  require(int64_t{ceil_div(job.count(), run)} * teams <= INT_MAX,
          "{} products of {} are more than one launch can index: split the batch", job.count(), job.largest.name());
  return run;
}

}  // namespace

void launch_in_teams(Kernel& kernel, Stream& stream, const Job& job, Teams teams, int longest_run) {
  const int per_run = team_count(job, teams.part_m, teams.part_n);
  const int run = balanced_run(stream.device().hardware(), job, per_run, teams.resident, longest_run);
  const int groups = ceil_div(int64_t{ceil_div(job.count(), run)} * per_run, teams.per_group);
  launch_batch(kernel, stream, Grid(groups, teams.items * teams.per_group), job, run, per_run);
}

KernelArguments::KernelArguments(const Job& job, int run, int teams)
    : a(origin(job, job.a)),
      b(origin(job, job.b)),
      c(origin(job, job.c)),
      records(job.records.start + job.layout.first_offset_field()),
      alpha(job.type.scalar_bytes(job.alpha)),
      count(job.count()),
      stride(job.layout.stride),
      shape(job.largest),
      transposed_up_to(job.transposed_up_to),
      run(run),
      teams(teams),
      bin_width(job.bin_width()) {}

}  // namespace clstream::core
