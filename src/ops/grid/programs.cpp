#include "ops/grid/programs.hpp"

#include <algorithm>

#include "ops/batch/choice.hpp"
#include "ops/grid/basis.hpp"
#include "ops/grid/func.hpp"
#include "programs/atomics.hpp"
#include "programs/background.hpp"
#include "programs/program.hpp"

namespace clstream::core::grid {

// Asked of single precision, for which the answer costs no self-test of the tensor cores.
bool takes_cpu_kernels(Device& device) { return &family_for(device, {Precision::fp32, 1}) == &cpu_family; }

// Each degree is a program to compile, and each unit of padding costs about a tenth of the time. Hydrogen's p with a
// heavier atom's d gives many tasks of degree 3, so the usual cells get that one too.
Scheme Scheme::serving(int method, int degree, bool reproducible) {
  if (method == METHOD_SEPARABLE && degree == 3) return {method, degree, reproducible};
  constexpr std::array degrees{1, 2, 4, 6, 8};
  const auto* const found = std::ranges::lower_bound(degrees, degree);
  return method == METHOD_DIRECT || found == degrees.end() ? general(reproducible)
                                                           : Scheme{method, *found, reproducible};
}

Scheme Scheme::general(bool reproducible) { return {METHOD_DIRECT, 2 * highest_l + most_added_degree, reproducible}; }

int Scheme::padded(int needed) const { return method == METHOD_DIRECT ? needed : degree; }

Source pairs_source(Device& device, Scheme scheme) {
  Source source =
      Source::embedded("grid/pairs.cl", std::array{"records.h", "sums.h", "cpu_copies.cl", "join_words.cl"});
  use_atomics(source, device, Precision::fp64);
  return source.define("REPRODUCIBLE", scheme.reproducible);
}

Source points_source(Device& device, Scheme scheme) {
  const bool is_for_cpu = takes_cpu_kernels(device);
  Source source = is_for_cpu ? Source::embedded("grid/cpu_points.cl", std::array{"records.h", "points.h"})
                             : Source::embedded("grid/gpu_integrate.cl", std::array{"records.h", "sums.h", "points.h",
                                                                                    "gpu_lines.h", "gpu_collocate.cl"});
  source.define("LANES", is_for_cpu ? "double8" : "double")
      .define("METHOD", scheme.method)
      .define("DEGREE", scheme.degree);
  if (!is_for_cpu) use_atomics(source.define("REPRODUCIBLE", scheme.reproducible), device, Precision::fp64);
  return source;
}

Kernels build_kernels(Device& device, Scheme scheme) {
  const bool are_for_cpu = takes_cpu_kernels(device);
  const Source pairs = pairs_source(device, scheme);
  const Source points = points_source(device, scheme);
  build_side_by_side({[&] { program_for(device, points); }, [&] { program_for(device, pairs); }});
  return {are_for_cpu,
          scheme,
          &Kernel::get(device, pairs, "grid_decontract"),
          &Kernel::get(device, pairs, "grid_contract"),
          &Kernel::get(device, points, "grid_collocate"),
          &Kernel::get(device, points, "grid_integrate"),
          are_for_cpu ? &Kernel::get(device, pairs, "grid_sum_copies") : nullptr,
          scheme.reproducible ? &Kernel::get(device, pairs, "grid_join_words") : nullptr};
}

}  // namespace clstream::core::grid
