#include "offload/grid/calls.hpp"

#include "base/stopwatch.hpp"
#include "ops/grid/cell.hpp"
#include "ops/grid/choice.hpp"

namespace clstream::core::grid {
namespace {

void check_host_array(const void* array, size_t size, std::string_view role) {
  require(size == 0 || array != nullptr, "{} is null", role);
  require(!is_device_address(array), "{} is a device pointer, but must be in host memory", role);
}

void check_sizes(const TaskList& list, size_t elements, const double* const* grids) {
  require(elements >= list.block_elements, "the blocks have {} elements, but the tasks need {}", elements,
          list.block_elements);
  check_host_array(grids, list.levels.size(), "the array of grids");
  for (size_t i = 0; i < list.levels.size(); ++i)
    check_host_array(grids[i], points_of(list.levels[i]), fmt::format("grids[{}]", i));
}

// Calls work(kernels), and reports it for the summary and the timeline.
void serve(const TaskList& list, const char* call, const Func& func, int derivatives, const auto& work) {
  const Stopwatch watch;
  work([&](const std::vector<Scheme>& schemes) { return chosen_kernels(*list.device, list.flops, schemes); });
  const std::string of_func = func.code == CLSTREAM_GRID_AB ? "" : fmt::format(" {}", func.code);
  report_host_call(fmt::format("GRID {}{}{}", call, of_func, std::array{"", ", forces", ", virial"}[derivatives]),
                   takes_cpu_kernels(*list.device) ? "cpu" : "gpu", list.flops, watch.seconds());
}

}  // namespace

void collocate_checked(const TaskList& list, int func, std::span<const double> density, double* const* grids) {
  check_sizes(list, density.size(), grids);
  const Func function(func);
  check_host_array(density.data(), list.block_elements, "the density");
  if (list.is_empty()) {
    for (size_t i = 0; i < list.levels.size(); ++i) std::fill_n(grids[i], points_of(list.levels[i]), 0);
    return;
  }
  serve(list, "collocate", function, 0,
        [&](const KernelSource& kernels) { collocate(list, kernels, function, density.data(), grids); });
}

void integrate_checked(const TaskList& list, int func, const double* const* grids, const double* density,
                       size_t elements, const Integrals& results) {
  check_sizes(list, elements, grids);
  const Func function(func);
  check_host_array(results.blocks, elements, "out_blocks");
  check_host_array(results.forces, 0, "out_forces");
  check_host_array(results.virial, 0, "out_virial");
  if (results.derivatives() > 0) {
    require(func == CLSTREAM_GRID_AB || func == CLSTREAM_GRID_DADB, "there are no forces or virial for func {}", func);
    check_host_array(density, list.block_elements, "the density");
  }
  if (list.is_empty()) {
    std::fill_n(results.blocks, elements, 0);
    std::fill_n(results.forces, results.forces != nullptr ? size_t{3} * list.atom_count : 0, 0);
    std::fill_n(results.virial, results.virial != nullptr ? 9 : 0, 0);
    return;
  }
  serve(list, "integrate", function, results.derivatives(),
        [&](const KernelSource& kernels) { integrate(list, kernels, function, grids, density, results); });
  std::fill(results.blocks + list.block_elements, results.blocks + elements, 0);
}

}  // namespace clstream::core::grid
