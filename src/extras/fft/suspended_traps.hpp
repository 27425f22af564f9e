#pragma once

#include <cfenv>

namespace clstream::fft {

// Hosts such as Fortran programs turn on traps that VkFFT's arithmetic would set off.
class SuspendedTraps {
public:
  SuspendedTraps() { std::feholdexcept(&saved_); }
  SuspendedTraps(const SuspendedTraps&) = delete;
  SuspendedTraps& operator=(const SuspendedTraps&) = delete;
  ~SuspendedTraps() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_{};
};

}  // namespace clstream::fft
