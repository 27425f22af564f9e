#include "runtime/hardware.hpp"

#include <cstdlib>
#include <tuple>

#include "base/log.hpp"
#include "runtime/driver_guards.hpp"

namespace clstream::core {
namespace {

Hardware::Kind kind_of(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return Hardware::Kind::gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? Hardware::Kind::cpu : Hardware::Kind::other;
}

Hardware inspect(const cl::Platform& platform, const cl::Device& device) {
  Hardware found;
  found.handle = device;
  found.platform_handle = platform();
  found.name = trimmed(device.getInfo<CL_DEVICE_NAME>());
  found.vendor = trimmed(device.getInfo<CL_DEVICE_VENDOR>());
  found.platform = platform.getInfo<CL_PLATFORM_NAME>();
  found.driver = device.getInfo<CL_DRIVER_VERSION>();
  found.version = device.getInfo<CL_DEVICE_VERSION>();
  found.extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  found.kind = kind_of(device.getInfo<CL_DEVICE_TYPE>());
  found.discrete = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_FALSE;
  found.fp64 = found.has("cl_khr_fp64");
  found.compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  found.vector_bytes = static_cast<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>() * sizeof(float));
  found.max_group_items = static_cast<int>(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
  found.memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  found.max_allocation_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  found.local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  found.amd = found.has("cl_amd_device_attribute_query");
  found.intel = found.vendor.starts_with("Intel(R)");
  constexpr cl_device_info max_work_group_size_amd = 0x4031;
  const size_t usual = found.max_group_items;
  found.max_required_group_items =
      static_cast<int>(found.amd ? found.answer_to(max_work_group_size_amd, usual) : usual);
  if (found.has("cl_nv_device_attribute_query")) {
    found.nvidia_sm = static_cast<int>(10 * device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() +
                                       device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>());
  }
  return found;
}

// The first call loads the drivers.
std::vector<cl::Platform> platforms() {
  const HandlersKept handlers;
  // Some releases of the Khronos loader cut this list up where it lies, so that the host's child processes would see
  // only the first driver.
  char* const drivers = std::getenv("OCL_ICD_FILENAMES");
  const std::string whole_list = raw_variable("OCL_ICD_FILENAMES");
  std::vector<cl::Platform> found;
  try {
    cl::Platform::get(&found);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) throw;
  }
  if (drivers != nullptr && drivers != whole_list) whole_list.copy(drivers, whole_list.size());
  return found;
}

bool is_pocl(const cl::Platform& platform) try {
  return platform.getInfo<CL_PLATFORM_NAME>() == "Portable Computing Language";
} catch (const cl::Error&) {
  return false;
}

// One broken driver must not hide the devices of the others.
void add_devices(const cl::Platform& platform, cl_device_type type, std::vector<Hardware>& found) try {
  std::vector<cl::Device> devices;
  platform.getDevices(type, &devices);
  for (const cl::Device& device : devices) found.push_back(inspect(platform, device));
} catch (const cl::Error& error) {
  if (error.err() != CL_DEVICE_NOT_FOUND && type == CL_DEVICE_TYPE_ALL)
    say("skipping an OpenCL platform: {}", current_failure().what());
}

// Less is better. Drivers count compute units in different ways, so those say nothing about two drivers for one card.
// Names break ties, because the order of platforms means nothing and differs between nodes.
auto preference(const Hardware& device) {
  const bool gpu = device.is_gpu();
  return std::tuple(device.kind == Hardware::Kind::other, device.is_too_old(), !device.fp64, !gpu,
                    gpu && !device.discrete, gpu && !device.is_under_vendors_driver(), gpu ? -device.compute_units : 0,
                    std::string_view(device.platform));
}

// PoCL starts at any question about its devices, so it is asked only for the whole list.
std::vector<Hardware> ranked_devices(cl_device_type type) {
  std::vector<Hardware> found;
  for (const cl::Platform& platform : platforms()) {
    if (type == CL_DEVICE_TYPE_ALL || !is_pocl(platform)) add_devices(platform, type, found);
  }
  std::ranges::stable_sort(found, {}, preference);
  return found;
}

}  // namespace

bool has_pocl() { return std::ranges::any_of(platforms(), is_pocl); }

std::vector<Hardware> discover_hardware(const Enough& are_enough) {
  std::vector<Hardware> found;
  start_drivers([&] {
    if (are_enough) found = ranked_devices(CL_DEVICE_TYPE_GPU);
    std::erase_if(found, [](const Hardware& device) { return !device.is_first_class(); });
    if (found.empty() || !are_enough(found)) found = ranked_devices(CL_DEVICE_TYPE_ALL);
  });
  return found;
}

}  // namespace clstream::core
