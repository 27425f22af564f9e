#include "runtime/error.hpp"

#include <new>

#include "runtime/opencl.hpp"

namespace clstream {
namespace {

Failure driver_failure(const cl::Error& error) {
  const cl_int code = error.err();
  const bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
  return {
      memory ? CLSTREAM_OUT_OF_MEMORY : CLSTREAM_DRIVER_ERROR,
      fmt::format("{} failed with OpenCL error {}{}", error.what(), code, memory ? " (out of memory)" : ""),
  };
}

}  // namespace

Failure current_failure() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const cl::Error& error) {
    return driver_failure(error);
  } catch (const std::bad_alloc&) {
    return {CLSTREAM_OUT_OF_MEMORY, "out of host memory"};
  } catch (const std::exception& error) {
    return {CLSTREAM_INTERNAL_ERROR, error.what()};
  } catch (...) {
    return {CLSTREAM_INTERNAL_ERROR, "unknown exception"};
  }
}

}  // namespace clstream
