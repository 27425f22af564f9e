// The Khronos C++ bindings, held to OpenCL 1.2 so that the library loads with every ICD loader.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <cfenv>

#include "base/error.hpp"

namespace clstream::core {

clstream_status status_of(int opencl_error);

// The exception being handled, whatever its type.
Failure current_failure();

// Drivers compile on the calling thread, and their workers inherit its floating-point traps. A host that traps, such
// as a debug build of CP2K, would die inside the driver. Hold one of these around calls that start or compile.
class TrapsSuspended {
public:
  TrapsSuspended() { std::feholdexcept(&saved_); }
  ~TrapsSuspended() { std::fesetenv(&saved_); }
  TrapsSuspended(const TrapsSuspended&) = delete;
  TrapsSuspended& operator=(const TrapsSuspended&) = delete;

private:
  std::fenv_t saved_{};
};

}  // namespace clstream::core
