// grid.h.
#include <clstream/grid.h>

#include <algorithm>
#include <chrono>

#include "grid/cell.hpp"
#include "grid/choice.hpp"
#include "grid/mapping.hpp"
#include "handles.hpp"

using namespace clstream::grid;
using clstream::extras::guarded;
using clstream::extras::require;

namespace {

using Lists = clstream::extras::Handles<TaskList, clstream::extras::HandleKind::grid_list>;

void check_host_array(const void* array, size_t size, std::string_view role) {
  require(size == 0 || array != nullptr, "{} is null", role);
  require(!clstream_is_device_pointer(array), "{} is a device pointer, but must be in host memory", role);
}

std::shared_ptr<const TaskList> checked(const clstream_grid_list* handle, size_t elements, const double* const* grids) {
  auto list = Lists::find(handle, "list");
  require(elements >= list->block_elements, "the blocks have {} elements, but the tasks need {}", elements,
          list->block_elements);
  check_host_array(grids, list->levels.size(), "the array of grids");
  for (size_t i = 0; i < list->levels.size(); ++i)
    check_host_array(grids[i], points_of(list->levels[i]), fmt::format("grids[{}]", i));
  return list;
}

// Calls work(kernels), and reports it for the summary and the timeline.
template <class Work>
void serve(const TaskList& list, const std::string& what, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work([&](const std::vector<Variant>& variants) { return chosen_kernels(list, variants); });
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  clstream_report_work(what.c_str(), name_of(family_of(list.device)), list.flops, time.count());
}

std::string title_of(const char* call, const Func& func, int derivatives = 0) {
  const std::string of_func = func.code == CLSTREAM_GRID_AB ? "" : fmt::format(" {}", func.code);
  return fmt::format("GRID {}{}{}", call, of_func, std::array{"", ", forces", ", virial"}[derivatives]);
}

}  // namespace

clstream_status clstream_grid_list_create(clstream_device* device, int flags, const clstream_grid_system* system,
                                          const clstream_grid_tasks* tasks, clstream_grid_list** out_list) {
  return guarded(__func__, [&] {
    require(system != nullptr && tasks != nullptr && out_list != nullptr,
            "the system, the tasks or the result is null");
    *out_list =
        static_cast<clstream_grid_list*>(Lists::add(std::make_shared<TaskList>(device, flags, *system, *tasks)));
  });
}

clstream_status clstream_grid_list_destroy(clstream_grid_list* list) {
  return guarded(__func__, [&] { Lists::remove(list, "list"); });
}

clstream_status clstream_grid_collocate(const clstream_grid_list* list, int func, const double* density,
                                        size_t elements, double* const* out_grids) {
  return guarded(__func__, [&] {
    const auto held = checked(list, elements, out_grids);
    const TaskList& tasks = *held;
    const Func function(func);
    check_host_array(density, tasks.block_elements, "the density");
    if (tasks.is_empty()) {
      for (size_t i = 0; i < tasks.levels.size(); ++i) std::fill_n(out_grids[i], points_of(tasks.levels[i]), 0);
      return;
    }
    serve(tasks, title_of("collocate", function),
          [&](const KernelSource& kernels) { collocate(tasks, kernels, function, density, out_grids); });
  });
}

clstream_status clstream_grid_integrate(const clstream_grid_list* list, int func, const double* const* grids,
                                        const double* density, size_t elements, double* out_blocks, double* out_forces,
                                        double* out_virial) {
  return guarded(__func__, [&] {
    const auto held = checked(list, elements, grids);
    const TaskList& tasks = *held;
    const Func function(func);
    const Integrals results{out_blocks, out_forces, out_virial};
    check_host_array(out_blocks, elements, "out_blocks");
    check_host_array(out_forces, 0, "out_forces");
    check_host_array(out_virial, 0, "out_virial");
    if (results.derivatives() > 0) {
      require(func == CLSTREAM_GRID_AB || func == CLSTREAM_GRID_DADB, "there are no forces or virial for func {}",
              func);
      check_host_array(density, tasks.block_elements, "the density");
    }
    if (tasks.is_empty()) {
      std::fill_n(out_blocks, elements, 0);
      std::fill_n(out_forces, out_forces != nullptr ? size_t{3} * tasks.atom_count : 0, 0);
      std::fill_n(out_virial, out_virial != nullptr ? 9 : 0, 0);
      return;
    }
    serve(tasks, title_of("integrate", function, results.derivatives()),
          [&](const KernelSource& kernels) { integrate(tasks, kernels, function, grids, density, results); });
    std::fill(out_blocks + tasks.block_elements, out_blocks + elements, 0);
  });
}
