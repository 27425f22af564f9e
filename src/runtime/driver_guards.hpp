// A driver that starts, compiles or loads a kernel survives neither an exit nor a lack of address space. If it holds
// LLVM, it also installs that one's signal handlers, which swallow SIGUSR1 and SIGXCPU.
#pragma once

#include <array>
#include <csignal>

#include "base/imports.hpp"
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

// Hold one while a driver is loaded, starts or builds. Libraries that were loaded under an earlier one can install no
// handler on this thread, so that the host's others lose no signal even for a moment. What a newer library installs is
// taken back at the end. What the host itself installs meanwhile stays.
class HandlersKept : Immovable {
public:
  HandlersKept();
  ~HandlersKept();

private:
  Libraries libraries_ = loaded_libraries();
  std::array<struct sigaction, NSIG> actions_{};
  stack_t stack_{};
};

}  // namespace clstream::core
