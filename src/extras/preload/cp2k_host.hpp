// The CP2K that this process runs.
#pragma once

#include <string>

namespace clstream::preload {

struct Cp2kHost {
  // `caller` is an address in its code. Stops the program if there is no GRID code behind ours.
  explicit Cp2kHost(const void* caller);

  // Whether its GRID functions have the arguments and the formulas that we know.
  [[nodiscard]] bool is_known() const;

  void *create, *free, *collocate, *integrate;  // its own grid_cpu_*_task_list
  std::string version;                          // as it calls itself; empty if it does not
};

}  // namespace clstream::preload
