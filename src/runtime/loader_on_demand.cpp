// Stands in for libOpenCL in the libraries that are preloaded, and loads it at the first call. A process has room for
// one library of that name, and a program that we have entered unasked may bring its own.
#include <dlfcn.h>

#include "runtime/opencl.hpp"

// All that the core calls. Any other would make the libraries need libOpenCL again, which the tests notice.
// clang-format off
#define FOR_EACH_FUNCTION(X) \
  X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext) X(clCreateKernel) \
  X(clCreateProgramWithBinary) X(clCreateProgramWithSource) X(clCreateUserEvent) X(clEnqueueBarrierWithWaitList) \
  X(clEnqueueCopyBuffer) X(clEnqueueCopyBufferRect) X(clEnqueueFillBuffer) X(clEnqueueMapBuffer) \
  X(clEnqueueMarkerWithWaitList) X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) X(clEnqueueReadBufferRect) \
  X(clEnqueueUnmapMemObject) X(clEnqueueWriteBuffer) X(clEnqueueWriteBufferRect) X(clFinish) X(clFlush) \
  X(clGetDeviceIDs) X(clGetDeviceInfo) X(clGetEventInfo) X(clGetEventProfilingInfo) \
  X(clGetExtensionFunctionAddressForPlatform) X(clGetKernelArgInfo) X(clGetKernelInfo) X(clGetKernelWorkGroupInfo) \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetProgramBuildInfo) X(clGetProgramInfo) X(clReleaseCommandQueue) \
  X(clReleaseContext) X(clReleaseDevice) X(clReleaseEvent) X(clReleaseKernel) X(clReleaseMemObject) \
  X(clReleaseProgram) X(clRetainCommandQueue) X(clRetainContext) X(clRetainDevice) X(clRetainEvent) \
  X(clRetainMemObject) X(clRetainProgram) \
  X(clSetKernelArg) X(clSetMemObjectDestructorCallback) X(clSetUserEventStatus) X(clWaitForEvents)
// clang-format on

namespace clstream::core {
namespace {

void* open_loader(int scope) {
  void* const loader = dlopen("libOpenCL.so.1", RTLD_LAZY | scope);
  if (loader != nullptr) return loader;
  fail(CLSTREAM_NO_DEVICE, "no OpenCL device was found, for lack of a loader: {}. Install one, such as ocl-icd",
       dlerror());
}

void* function_named(const char* name) {
  void* const own = dlsym(open_loader(RTLD_LOCAL), name);
  if (own == nullptr) fail(CLSTREAM_NO_DEVICE, "the OpenCL loader has no {}, so it is older than 1.2", name);
  void* const in_front = dlsym(RTLD_DEFAULT, name);
  if (in_front == nullptr || in_front == own) return own;
  // A preloaded tool comes first, as if we were linked, and must find the loader behind itself.
  open_loader(RTLD_GLOBAL);
  return in_front;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
struct Loader {
#define LOOK_UP(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(function_named(#name));
  FOR_EACH_FUNCTION(LOOK_UP)
};

const Loader& loader() {
  static const Loader loaded;
  return loaded;
}

template <auto function, class Result, class... Parameters>
Result forward_to(Parameters... arguments) {
  return (loader().*function)(arguments...);
}

}  // namespace
}  // namespace clstream::core

// An indirect function lets a template be the definition, so that no signature is spelled out.
#define DEFINE(name)                                                                                    \
  decltype(&name) choose_##name() { return clstream::core::forward_to<&clstream::core::Loader::name>; } \
  [[gnu::ifunc("choose_" #name)]] decltype(name) name;
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
FOR_EACH_FUNCTION(DEFINE)
}
