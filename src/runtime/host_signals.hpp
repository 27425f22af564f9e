// Drivers that hold LLVM install its signal handlers, which swallow SIGUSR1 and SIGXCPU.
#pragma once

#include <array>
#include <csignal>

#include "base/imports.hpp"

namespace clstream::core {

// Hold one while a driver is loaded, starts or builds. Libraries that were loaded under an earlier one can install no
// handler on this thread, so that the host's others lose no signal even for a moment. What a newer library installs is
// taken back at the end. What the host itself installs meanwhile stays.
class HandlersKept {
public:
  HandlersKept();
  ~HandlersKept();
  HandlersKept(const HandlersKept&) = delete;
  HandlersKept& operator=(const HandlersKept&) = delete;

private:
  Libraries libraries_;
  std::array<struct sigaction, NSIG> actions_{};
  stack_t stack_{};
};

}  // namespace clstream::core
