// What surrounds the start of drivers, so that the host's process is afterwards as it was before.
#pragma once

#include "base/thread.hpp"
#include "runtime/compiler_use.hpp"
#include "runtime/cpu_workers.hpp"
#include "runtime/host_signals.hpp"
#include "runtime/lent_variables.hpp"

namespace clstream::core {

// Throws if the address space has no room for a driver.
class DriverStart {
public:
  DriverStart();
  ~DriverStart();

private:
  SignalsBlocked blocked_;  // first, so that what was put off finds the host's handlers again
  HandlersKept handlers_;
  LentVariables variables_;
  CpuWorkersFitted workers_{variables_};
  CompilerUse use_;
};

}  // namespace clstream::core
