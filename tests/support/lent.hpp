// The OpenCL objects that extend.h lends.
#pragma once

#include <clstream/extend.h>

#include "support.hpp"

inline cl_command_queue lent_queue(clstream::StreamView stream = {}) {
  cl_command_queue queue = nullptr;
  OK(clstream_opencl_queue(nullptr, stream.get(), &queue));
  return queue;
}

inline cl_mem lent_buffer(const void* memory) {
  cl_mem buffer = nullptr;
  OK(clstream_opencl_buffer(memory, 1, nullptr, &buffer, nullptr));
  return buffer;
}

struct LentDevice {
  cl_device_id handle = nullptr;
  cl_context context = nullptr;

  LentDevice() { OK(clstream_opencl_device(nullptr, &handle, &context)); }
  [[nodiscard]] cl_ulong limit(cl_device_info query) const {
    cl_ulong bytes = 0;
    OK(clGetDeviceInfo(handle, query, sizeof bytes, &bytes, nullptr));
    return bytes;
  }
};
