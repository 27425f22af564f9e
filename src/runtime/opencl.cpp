#include "runtime/opencl.hpp"

#include <new>

namespace clstream::core {

clstream_status status_of(int opencl_error) {
  const bool memory = opencl_error == CL_MEM_OBJECT_ALLOCATION_FAILURE || opencl_error == CL_OUT_OF_HOST_MEMORY;
  return memory ? CLSTREAM_OUT_OF_MEMORY : CLSTREAM_DRIVER_ERROR;
}

Failure current_failure() {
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

}  // namespace clstream::core
