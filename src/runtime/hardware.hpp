// What the drivers offer.
#pragma once

#include <bit>
#include <string>
#include <string_view>
#include <vector>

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
  int compute_units = 1;
  int vector_bytes = 0;
  int max_group_items = 1;
  int nvidia_sm = 0;  // 90 for compute capability 9.0, and 0 on other vendors' devices
  size_t memory_bytes = 0;
  size_t max_allocation_bytes = 0;
  size_t local_memory_bytes = 0;

  [[nodiscard]] bool is_gpu() const { return kind == Kind::gpu; }
  [[nodiscard]] bool is_cpu() const { return kind == Kind::cpu; }
  // Buffers above 4 GiB need a flag there, and without a build option kernels would wrap around in them.
  [[nodiscard]] bool is_large_intel_gpu() const {
    return is_gpu() && vendor.starts_with("Intel") && memory_bytes > size_t{4} << 30;
  }
  // The largest power of two that a work-group may have, up to `wanted`.
  [[nodiscard]] int group_items(int wanted) const {
    return static_cast<int>(std::bit_floor<unsigned>(std::min(wanted, max_group_items)));
  }
  [[nodiscard]] bool has(std::string_view extension) const;
};

// Every device of every platform, best first. CLSTREAM_DEVICE's indices count through this list.
std::vector<Hardware> discover_hardware();

}  // namespace clstream::core
