// What the drivers offer.
#pragma once

#include <bit>
#include <functional>

#include "base/text.hpp"
#include "runtime/opencl.hpp"

namespace clstream::core {

struct Hardware {
  enum class Kind { gpu, cpu, other };

  cl::Device handle;
  cl_platform_id platform_handle = nullptr;
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver;
  std::string version;  // of OpenCL
  std::string extensions;
  Kind kind = Kind::other;
  bool discrete = false;
  bool fp64 = false;
  bool amd = false;    // under AMD's own driver
  bool intel = false;  // under Intel's own; PoCL and Mesa spell the vendor otherwise
  int compute_units = 1;
  int vector_bytes = 0;
  int max_group_items = 1;
  int max_required_group_items = 1;  // AMD allows more to a kernel with a reqd_work_group_size
  int nvidia_sm = 0;                 // 90 for compute capability 9.0, and 0 on other vendors' devices
  size_t memory_bytes = 0;
  size_t max_allocation_bytes = 0;
  size_t local_memory_bytes = 0;

  [[nodiscard]] bool is_gpu() const { return kind == Kind::gpu; }
  [[nodiscard]] bool is_cpu() const { return kind == Kind::cpu; }
  [[nodiscard]] bool is_intel_gpu() const { return is_gpu() && intel; }
  [[nodiscard]] bool is_under_vendors_driver() const { return amd || intel || nvidia_sm > 0; }
  // As Mesa's Clover is.
  [[nodiscard]] bool is_too_old() const {
    return version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1");
  }
  // Nothing on a CPU or under PoCL can rank above it.
  [[nodiscard]] bool is_first_class() const {
    return is_gpu() && discrete && fp64 && is_under_vendors_driver() && !is_too_old();
  }
  // Buffers above 4 GiB need a flag there, and without a build option kernels would wrap around in them.
  [[nodiscard]] bool is_large_intel_gpu() const { return is_intel_gpu() && memory_bytes > size_t{4} << 30; }
  // Max and Battlemage, where a kernel may ask for twice the registers.
  [[nodiscard]] bool has_large_register_file() const { return is_large_intel_gpu() && discrete && fp64; }
  // PoCL's device that runs each command in the thread that queues it. It was renamed in version 4.
  [[nodiscard]] bool is_threadless() const {
    return is_cpu() && (name.starts_with("basic") || name.starts_with("cpu-minimal"));
  }
  // Oclgrind crashes if two threads call it at once.
  [[nodiscard]] bool serves_one_thread() const { return platform == "Oclgrind"; }
  // The largest power of two that a work-group may have, up to `wanted`.
  [[nodiscard]] int group_items(int wanted) const {
    return static_cast<int>(std::bit_floor<unsigned>(std::min(wanted, max_group_items)));
  }
  [[nodiscard]] bool has(std::string_view extension) const {
    return std::ranges::count(split(extensions, " "), extension) > 0;
  }
  // For a query that not every driver knows.
  template <class Value>
  [[nodiscard]] Value answer_to(cl_device_info query, Value otherwise) const {
    Value value{};
    return clGetDeviceInfo(handle(), query, sizeof value, &value, nullptr) == CL_SUCCESS ? value : otherwise;
  }
};

// AMD names a device by its target, and may add features: gfx90a:xnack-.
inline bool is_amd_target_among(std::string_view device_name, std::initializer_list<std::string_view> targets) {
  return std::ranges::count(targets, device_name.substr(0, device_name.find(':'))) > 0;
}

// Every device of every platform, best first. CLSTREAM_DEVICE's indices count through this list. If the first-class
// GPUs at its head are enough, the list ends there, and PoCL and the drivers for CPUs are not started.
using Enough = std::function<bool(const std::vector<Hardware>&)>;
std::vector<Hardware> discover_hardware(const Enough& are_enough = {});

// Whether PoCL is installed, with or without a device.
bool has_pocl();

}  // namespace clstream::core
