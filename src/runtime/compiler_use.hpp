// A driver that starts, compiles or loads a kernel survives neither an exit nor a lack of address space.
#pragma once

#include "runtime/opencl.hpp"

namespace clstream::core {

// By `ulimit -v` or `-d`.
bool is_address_space_capped();
bool fits_in_address_space(size_t bytes);
// A driver that runs out of it aborts.
void require_address_space(size_t bytes, const char* purpose);

// Whether another thread's exit has begun, so that this one may no longer compile.
bool is_compiler_closed();

// Hold one while a driver starts or may compile. An exit waits for it. Throws if an exit has begun, or room is short.
class CompilerUse {
public:
  CompilerUse();
  ~CompilerUse();

private:
  TrapsSuspended quiet_;
};

}  // namespace clstream::core
