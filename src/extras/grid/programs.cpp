#include "grid/programs.hpp"

#include <algorithm>
#include <future>

#include "cores.hpp"
#include "grid/basis.hpp"
#include "grid/func.hpp"
#include "grid/kernel_files.hpp"
#include "tested_kernels.hpp"

namespace clstream::grid {

Family family_of(clstream_device* device) {
  // Asked of single precision, for which the answer costs no self-test of the tensor cores.
  const std::string_view name = detail::made_by<const char*>(clstream_batch_family, device, CLSTREAM_FLOAT);
  return name == "cpu" ? Family::cpu : Family::gpu;
}

// Each degree is a program to compile, and each unit of padding costs about a tenth of the time.
Variant Variant::serving(int method, int degree, bool reproducible) {
  constexpr std::array degrees{1, 2, 4, 6, 8};
  const auto* const found = std::ranges::lower_bound(degrees, degree);
  return method == METHOD_DIRECT || found == degrees.end() ? general(reproducible)
                                                           : Variant{method, *found, reproducible};
}

Variant Variant::general(bool reproducible) { return {METHOD_DIRECT, 2 * highest_l + most_added_degree, reproducible}; }

int Variant::padded(int needed) const { return method == METHOD_DIRECT ? needed : degree; }

Kernels build_kernels(clstream_device* device, Variant variant) {
  const Family family = family_of(device);
  const bool cpu = family == Family::cpu;
  using namespace kernel_files;
  const std::string sums = fmt::format("REPRODUCIBLE={:d}", variant.reproducible);
  auto pairs_build = extras::start(extras::side_by_side_if_possible(device), [&] {
    return extras::program_of({common_h, records_h, sums_h, pairs_cl, cpu_copies_cl, join_words_cl},
                              {.defines = {sums}, .device = device});
  });
  BuildOptions options{.defines = {cpu ? "LANES=double8" : "LANES=double", fmt::format("METHOD={}", variant.method),
                                   fmt::format("DEGREE={}", variant.degree)},
                       .device = device};
  if (!cpu) options.defines.push_back(sums);
  const Program points =
      cpu ? extras::program_of({common_h, records_h, points_h, cpu_cl}, options)
          : extras::program_of({common_h, records_h, sums_h, points_h, gpu_collocate_cl, gpu_integrate_cl}, options);
  const Program pairs = pairs_build.get();
  return {family,
          variant,
          pairs.kernel("grid_decontract"),
          pairs.kernel("grid_contract"),
          points.kernel("grid_collocate"),
          points.kernel("grid_integrate"),
          cpu ? std::optional(pairs.kernel("grid_sum_copies")) : std::nullopt,
          variant.reproducible ? std::optional(pairs.kernel("grid_join_words")) : std::nullopt};
}

}  // namespace clstream::grid
