#include "ops/family.hpp"

#include <algorithm>
#include <cstring>

namespace clstream {
namespace {

template <class Real>
void store_as(clstream_scalar value, std::array<std::byte, 16>& bytes) {
  const std::array parts{static_cast<Real>(value.real), static_cast<Real>(value.imag)};
  std::memcpy(bytes.data(), parts.data(), sizeof parts);
}

int64_t origin(const Job& job, const Array& operand) {
  return operand.start - int64_t{job.layout.index_base} * job.type.components;
}

}  // namespace

Plan::Plan(Device& device, const Family& family, const Variant& variant, const Tiling& tiling)
    : family(&family),
      variant(variant),
      tiling(tiling),
      kernel(&Kernel::get(device, family.source(device, variant, tiling), "multiply_batch")) {}

int team_count(const Job& job, int part_m, int part_n) {
  const auto parts = [&](Shape shape) { return int64_t{ceil_div(shape.m, part_m)} * ceil_div(shape.n, part_n); };
  if (job.is_pure()) return static_cast<int>(parts(job.largest));
  // Teams beyond a block's parts leave at once, which costs less than waiting for a few to work through a large block.
  constexpr int64_t most_teams = 1024;
  return static_cast<int>(std::min({parts(job.largest), 4 * parts(job.typical), most_teams}));
}

int balanced_run(const Hardware& hardware, const Job& job, int teams, int longest) {
  // A long run of unrelated blocks saves no atomics, and their unequal sizes balance worse.
  if (job.scattered && !job.is_pure()) longest = std::min(longest, 2);
  constexpr int resident_teams_per_unit = 16;
  const int64_t wave = int64_t{hardware.compute_units} * resident_teams_per_unit;
  const int run = even_part(ceil_div(std::min<int64_t>(int64_t{job.count()} * teams, INT_MAX), wave), longest);
  require(int64_t{ceil_div(job.count(), run)} * teams <= INT_MAX,
          "{} products of {} are more than one launch can index: split the batch", job.count(), job.largest.name());
  return run;
}

Source batch_source(std::string_view file, const Variant& variant) {
  Source source = Source::embedded(file);
  source.define("REAL", real_name(variant.type.precision)).define("COMPONENTS", variant.type.components);
  if (variant.fixed_shape) {
    source.define("M", variant.shape.m).define("N", variant.shape.n).define("K", variant.shape.k);
  }
  return source.define("B_TRANSPOSED", variant.b_transposed);
}

KernelArguments::KernelArguments(const Job& job, int run, int teams)
    : a(origin(job, job.a)),
      b(origin(job, job.b)),
      c(origin(job, job.c)),
      records(job.records.start + job.layout.first_offset_field()),
      count(job.count()),
      stride(job.layout.stride),
      shape(job.largest),
      transposed_up_to(job.transposed_up_to),
      run(run),
      teams(teams),
      bin_width(job.bin_width()) {
  if (job.type.precision == Precision::fp64) {
    store_as<double>(job.alpha, alpha);
  } else {
    store_as<float>(job.alpha, alpha);
  }
}

}  // namespace clstream
