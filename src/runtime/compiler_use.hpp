// A driver's compiler runs inside the host's process, and does not survive all that a host may do.
#pragma once

#include "runtime/opencl.hpp"

namespace clstream::core {

// Whether that much more fits under the process's limits, such as `ulimit -v`.
bool fits_in_address_space(size_t bytes);
// A driver that runs out of it aborts.
void require_address_space(size_t bytes, const char* purpose);

// Makes an exit from the calling thread as safe during a compile as one from the main thread.
void expect_exit_from_this_thread() noexcept;

// Whether another thread's exit has begun, so that this one may no longer compile.
bool is_compiler_closed();

// Hold one while a driver starts or may compile. An exit waits for it. Throws if an exit has begun, or room is short.
class CompilerUse {
public:
  // Drivers for CPUs run a linker, and must be the ones to see it end.
  explicit CompilerUse(bool may_start_children);
  ~CompilerUse();

private:
  TrapsSuspended quiet_;
  bool may_start_children_;
};

}  // namespace clstream::core
