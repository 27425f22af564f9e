// grid.h.
#include <clstream/grid.h>

#include "api/handles.hpp"
#include "offload/grid/calls.hpp"

using namespace clstream::core;

using GridLists = Handles<const grid::TaskList>;

clstream_status clstream_grid_list_create(clstream_device* device, int flags, const clstream_grid_system* system,
                                          const clstream_grid_tasks* tasks, clstream_grid_list** out_list) {
  return guarded(__func__, [&] {
    require(system != nullptr && tasks != nullptr && out_list != nullptr,
            "the system, the tasks or the result is null");
    Device* const wanted = device != nullptr ? &device_of(device) : nullptr;
    produce(out_list, [&] { return GridLists::add(std::make_shared<grid::TaskList>(wanted, flags, *system, *tasks)); });
  });
}

clstream_status clstream_grid_list_destroy(clstream_grid_list* list) {
  return guarded(__func__, GridLists::remove, list, "list");
}

clstream_status clstream_grid_collocate(const clstream_grid_list* list, int func, const double* density,
                                        size_t elements, double* const* out_grids) {
  return guarded(__func__, [&] {
    collocate_checked(*GridLists::find(list, "list"), func, {density, elements}, out_grids);
  });
}

clstream_status clstream_grid_integrate(const clstream_grid_list* list, int func, const double* const* grids,
                                        const double* density, size_t elements, double* out_blocks, double* out_forces,
                                        double* out_virial) {
  return guarded(__func__, [&] {
    integrate_checked(*GridLists::find(list, "list"), func, grids, density, elements,
                      {out_blocks, out_forces, out_virial});
  });
}
