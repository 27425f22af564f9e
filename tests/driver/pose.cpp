// Preloaded over the OpenCL loader, this makes PoCL's devices pose as other hardware.
//
// TEST_DRIVER_POSE has one word for each device, in the driver's order, separated by commas. See `poses`.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

struct Pose {
  std::string_view word;
  const char* name;
  const char* vendor;
  cl_device_type type;
  const char* extensions;
  bool exclusive = false;
  cl_ulong memory = 0;
};

constexpr const char* fp64 = "cl_khr_fp64 cl_khr_int64_base_atomics";

constexpr std::array poses{
    Pose{"gpu", "Posed GPU", "Posing Inc.", CL_DEVICE_TYPE_GPU, fp64},
    Pose{"other_gpu", "Other GPU", "Rival Ltd.", CL_DEVICE_TYPE_GPU, fp64},
    Pose{"gpu_without_fp64", "Single GPU", "Posing Inc.", CL_DEVICE_TYPE_GPU, ""},
    Pose{"exclusive_gpu", "Busy GPU", "Posing Inc.", CL_DEVICE_TYPE_GPU, fp64, true},
    Pose{"small_gpu", "Small GPU", "Posing Inc.", CL_DEVICE_TYPE_GPU, fp64, false, 6 << 20},
    Pose{"fpga", "FPGA Emulator", "Posing Inc.", CL_DEVICE_TYPE_ACCELERATOR, fp64},
};

const Pose* pose_of(cl_device_id device) {
  cl_platform_id platform = nullptr;
  REAL(clGetDeviceInfo)(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr);
  std::array<cl_device_id, 16> devices{};
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
  const char* setting = std::getenv("TEST_DRIVER_POSE");
  std::istringstream words(setting != nullptr ? setting : "");
  std::string word;
  for (size_t i = 0; std::getline(words, word, ','); ++i) {
    const auto* pose = std::ranges::find(poses, word, &Pose::word);
    if (devices.at(i) == device && pose != poses.end()) return pose;
  }
  return nullptr;
}

struct Answer {
  size_t room;
  void* place;
  size_t* size;

  cl_int give(const void* value, size_t bytes) const {
    if (size != nullptr) *size = bytes;
    if (place != nullptr && room < bytes) return CL_INVALID_VALUE;
    if (place != nullptr) std::memcpy(place, value, bytes);
    return CL_SUCCESS;
  }
  cl_int text(const char* value) const { return give(value, std::strlen(value) + 1); }
};

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's parameters have long names or none

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void* place, size_t* size) {
  const Answer answer{room, place, size};
  if (const Pose* pose = pose_of(device)) {
    if (query == CL_DEVICE_NAME) return answer.text(pose->name);
    if (query == CL_DEVICE_VENDOR) return answer.text(pose->vendor);
    if (query == CL_DEVICE_EXTENSIONS) return answer.text(pose->extensions);
    if (query == CL_DEVICE_GLOBAL_MEM_SIZE && pose->memory) return answer.give(&pose->memory, 8);
    if (query == CL_DEVICE_TYPE) return answer.give(&pose->type, sizeof pose->type);
  }
  return REAL(clGetDeviceInfo)(device, query, room, place, size);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* error) {
  const Pose* pose = pose_of(devices[0]);
  if (pose == nullptr || !pose->exclusive)
    return REAL(clCreateContext)(properties, count, devices, notify, data, error);
  *error = CL_INVALID_DEVICE;
  return nullptr;
}

// With TEST_DRIVER_DROPS set, launches report success and do nothing.
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* items, const size_t* group, cl_uint wait_count, const cl_event* waits,
                              cl_event* event) {
  if (std::getenv("TEST_DRIVER_DROPS") != nullptr) return CL_SUCCESS;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, items, group, wait_count, waits, event);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
