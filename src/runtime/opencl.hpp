// The Khronos C++ bindings, held to OpenCL 1.2 so that the library loads with every ICD loader.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <cfenv>

#include "base/once.hpp"

namespace clstream::core {

inline clstream_status status_of(int opencl_error) {
  const bool memory = opencl_error == CL_MEM_OBJECT_ALLOCATION_FAILURE || opencl_error == CL_OUT_OF_HOST_MEMORY;
  return memory ? CLSTREAM_OUT_OF_MEMORY : CLSTREAM_DRIVER_ERROR;
}

// The exception being handled, whatever its type.
inline Failure current_failure() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const cl::Error& error) {
    const clstream_status status = status_of(error.err());
    return {status, fmt::format("{} failed with OpenCL error {}{}", error.what(), error.err(),
                                status == CLSTREAM_OUT_OF_MEMORY ? " (out of memory)" : "")};
  } catch (const std::bad_alloc&) {
    return {CLSTREAM_OUT_OF_MEMORY, "out of host memory"};
  } catch (const std::exception& error) {
    return {CLSTREAM_INTERNAL_ERROR, error.what()};
  } catch (...) {
    return {CLSTREAM_INTERNAL_ERROR, "unknown exception"};
  }
}

// A command that has failed has ended too.
inline bool has_ended(const cl::Event& event) {
  return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE;
}

// Drivers compile on the calling thread, and their workers inherit its floating-point traps. A host that traps, such
// as a debug build of CP2K, would die inside the driver. Hold one of these around calls that start or compile.
class TrapsSuspended : Immovable {
public:
  TrapsSuspended() { std::feholdexcept(&saved_); }
  ~TrapsSuspended() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_{};
};

}  // namespace clstream::core
