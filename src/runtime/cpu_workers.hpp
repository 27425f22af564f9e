// PoCL starts a worker for each core of the node, in every rank, and each inherits the cores of the thread that starts
// it.
#pragma once

#include <sched.h>

#include "runtime/lent_variables.hpp"

namespace clstream::core {

// While one lives, a PoCL that starts gets a worker for each core that the process may use, and all of those cores.
// Throws if the address space has no room for a driver.
class CpuWorkersFitted {
public:
  explicit CpuWorkersFitted(LentVariables& variables);
  ~CpuWorkersFitted();

private:
  cpu_set_t own_cores_{};
};

}  // namespace clstream::core
