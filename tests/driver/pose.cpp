// Makes PoCL's devices pose as other hardware.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <sstream>

#include "layer.hpp"

namespace layer {
namespace {

struct Pose {
  std::string_view word;
  const char* name;
  const char* vendor = "Posing Inc.";
  const char* extensions = "cl_khr_fp64 cl_khr_int64_base_atomics";
  const char* version = "OpenCL 3.0";
  const char* working_atomics = "CAS";  // the others do not build
  bool builtin_does_nothing = false;    // as AMD's does on fine-grained memory
  cl_uint nvidia_sm = 0;
  cl_ulong memory = 0, most_in_one_buffer = 0;
  cl_uint compute_units = 0;
  size_t left_by_others = SIZE_MAX;
  cl_device_type type = CL_DEVICE_TYPE_GPU;
  bool exclusive = false;
  const char* miscompiles = nullptr;  // the kernels that have this among their options
};

constexpr const char* amd = "Advanced Micro Devices, Inc.";
constexpr const char* intel = "Intel(R) Corporation";
constexpr const char* nvidia = "NVIDIA Corporation";
constexpr const char* with_ext = "cl_khr_fp64 cl_khr_int64_base_atomics cl_ext_float_atomics";
constexpr const char* with_nv = "cl_khr_fp64 cl_khr_int64_base_atomics cl_nv_device_attribute_query";
constexpr const char* with_amd = "cl_khr_fp64 cl_khr_int64_base_atomics cl_amd_device_attribute_query";
constexpr const char* with_intel =
    "cl_khr_fp64 cl_khr_int64_base_atomics cl_ext_float_atomics cl_intel_mem_force_host_memory";
constexpr cl_ulong mebibyte = 1 << 20;

// clang-format off
constexpr std::array poses{
    Pose{.word = "gpu", .name = "Posed GPU"},
    Pose{.word = "other_gpu", .name = "Other GPU", .vendor = "Rival Ltd."},
    Pose{.word = "gpu_without_fp64", .name = "Single GPU", .extensions = ""},
    Pose{.word = "exclusive_gpu", .name = "Busy GPU", .exclusive = true},
    Pose{.word = "small_gpu", .name = "Small GPU", .memory = 6 * mebibyte, .most_in_one_buffer = 6 * mebibyte},
    Pose{.word = "capped_gpu", .name = "Capped GPU", .memory = 64 * mebibyte, .most_in_one_buffer = 16 * mebibyte},
    Pose{.word = "flawed_gpu", .name = "Flawed GPU", .miscompiles = " -DM="},
    Pose{.word = "broken_gpu", .name = "Broken GPU", .miscompiles = " -DTILE_M="},
    Pose{.word = "flawed_grid_gpu", .name = "Flawed GRID GPU", .miscompiles = " -DMETHOD=0"},
    Pose{.word = "broken_grid_gpu", .name = "Broken GRID GPU", .miscompiles = " -DMETHOD="},
    Pose{.word = "old_gpu", .name = "Old GPU", .extensions = with_ext, .version = "OpenCL 1.2"},
    Pose{.word = "fpga", .name = "FPGA Emulator", .vendor = intel, .type = CL_DEVICE_TYPE_ACCELERATOR},
    Pose{.word = "gfx906", .name = "gfx906:sramecc+:xnack-", .vendor = amd, .extensions = with_amd, .version = "OpenCL 2.0"},
    Pose{.word = "full_gfx906", .name = "gfx906", .vendor = amd, .extensions = with_amd, .left_by_others = 8 * mebibyte},
    Pose{.word = "gfx90a", .name = "gfx90a:sramecc+:xnack-", .vendor = amd, .extensions = with_amd, .version = "OpenCL 2.0", .working_atomics = "AMD"},
    Pose{.word = "gfx90a_fine_grained", .name = "gfx90a:sramecc+:xnack+", .vendor = amd, .extensions = with_amd, .builtin_does_nothing = true},
    Pose{.word = "gfx942", .name = "gfx942:sramecc+:xnack-", .vendor = amd, .extensions = with_amd, .version = "OpenCL 2.0", .working_atomics = "AMD"},
    Pose{.word = "gfx1100", .name = "gfx1100", .vendor = amd, .extensions = with_amd, .version = "OpenCL 2.0"},
    Pose{.word = "clover", .name = "Radeon under Clover", .vendor = "AMD", .version = "OpenCL 1.1 Mesa", .compute_units = 9600},
    Pose{.word = "rusticl", .name = "Radeon under Rusticl", .vendor = "AMD", .compute_units = 9600},
    Pose{.word = "intel_under_pocl", .name = "Intel Arc under PoCL", .vendor = "Intel Corporation", .memory = 16384 * mebibyte},
    Pose{.word = "intel_max", .name = "Intel Max GPU", .vendor = intel, .extensions = with_intel, .working_atomics = "EXT",
         .memory = 65536 * mebibyte, .most_in_one_buffer = 16 * mebibyte},
    Pose{.word = "intel_arc", .name = "Intel Arc GPU", .vendor = intel, .extensions = "cl_ext_float_atomics",
         .working_atomics = "EXT", .memory = 4096 * mebibyte},
    Pose{.word = "sm_70", .name = "Tesla V100", .vendor = nvidia, .extensions = with_nv, .working_atomics = "PTX", .nvidia_sm = 70},
    Pose{.word = "sm_80", .name = "NVIDIA A100", .vendor = nvidia, .extensions = with_nv, .working_atomics = "PTX", .nvidia_sm = 80},
    Pose{.word = "sm_90", .name = "NVIDIA H100", .vendor = nvidia, .extensions = with_nv, .working_atomics = "PTX", .nvidia_sm = 90},
};
// clang-format on

const Pose* pose_of(cl_device_id device) {
  auto* const platform = ask<cl_platform_id>(REAL(clGetDeviceInfo), device, CL_DEVICE_PLATFORM);
  std::array<cl_device_id, 16> devices{};
  REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
  const char* setting = std::getenv("TEST_DRIVER_POSE");
  std::istringstream words(setting != nullptr ? setting : "");
  std::string word;
  for (size_t i = 0; std::getline(words, word, ','); ++i) {
    const auto* pose = std::ranges::find(poses, word, &Pose::word);
    if (devices.at(i) == device && pose != poses.end()) return pose;
  }
  return nullptr;
}

const Pose* pose_of(cl_context context) {
  return pose_of(ask<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES));
}

const Pose* pose_of(cl_program program) {
  return pose_of(ask<cl_context>(REAL(clGetProgramInfo), program, CL_PROGRAM_CONTEXT));
}

bool is_nvidia(const Pose* pose) { return pose != nullptr && pose->nvidia_sm != 0; }

struct Answer {
  size_t room;
  void* place;
  size_t* size;

  cl_int bytes(const void* value, size_t count) const {
    if (size != nullptr) *size = count;
    if (place != nullptr && room < count) return CL_INVALID_VALUE;
    if (place != nullptr) std::memcpy(place, value, count);
    return CL_SUCCESS;
  }
  cl_int text(const char* value) const { return bytes(value, std::strlen(value) + 1); }
  template <class Number>
  [[nodiscard]] cl_int number(Number value) const {
    return bytes(&value, sizeof value);
  }
};

bool replace_all(std::string& text, const std::string& part, const std::string& replacement) {
  const size_t at = text.find(part);
  if (at == std::string::npos) return false;
  std::string rest = text.substr(at + part.size());
  replace_all(rest, part, replacement);
  text = text.substr(0, at) + replacement + rest;
  return true;
}

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): the answer writes to `size`
std::optional<cl_int> posed_info(cl_device_id device, cl_device_info query, size_t room, void* place, size_t* size) {
  const Pose* pose = pose_of(device);
  if (pose == nullptr) return std::nullopt;
  const Answer answer{room, place, size};
  if (query == CL_DEVICE_GLOBAL_MEM_SIZE && pose->memory > 0) return answer.number(pose->memory);
  if (query == CL_DEVICE_MAX_MEM_ALLOC_SIZE && pose->most_in_one_buffer > 0)
    return answer.number(pose->most_in_one_buffer);
  if (query == CL_DEVICE_MAX_COMPUTE_UNITS && pose->compute_units > 0) return answer.number(pose->compute_units);
  if (query == CL_DEVICE_MAX_WORK_GROUP_SIZE && pose->vendor == amd) return answer.number(size_t{256});
  if (query == CL_DEVICE_HOST_UNIFIED_MEMORY && pose->vendor == intel) return answer.number(cl_bool{CL_FALSE});
  switch (query) {
    case CL_DEVICE_NAME: return answer.text(pose->name);
    case CL_DEVICE_VENDOR: return answer.text(pose->vendor);
    case CL_DEVICE_EXTENSIONS: return answer.text(pose->extensions);
    case CL_DEVICE_VERSION: return answer.text(pose->version);
    case CL_DEVICE_TYPE: return answer.number(pose->type);
    case 0x4000: return answer.number(pose->nvidia_sm / 10);  // the compute capability
    case 0x4001: return answer.number(pose->nvidia_sm % 10);
    case 0x4031: return answer.number(size_t{1024});  // AMD's largest group, and its free memory
    case 0x4039: return answer.number(std::array{pose->left_by_others / 1024, pose->left_by_others / 1024});
    case 0x1063:  // the capabilities of atomics, and then of those on float and on double
    case 0x4231:
    case 0x4232: return answer.number(~cl_bitfield{0});
    default: return std::nullopt;
  }
}

// NOLINTNEXTLINE(readability-non-const-parameter): as above
std::optional<cl_int> posed_info(cl_platform_info query, size_t room, void* place, size_t* size) {
  const char* const name = std::getenv("TEST_DRIVER_PLATFORM");
  if (name == nullptr || query != CL_PLATFORM_NAME) return std::nullopt;
  return Answer{room, place, size}.text(name);
}

bool is_exclusive(cl_device_id device) {
  const Pose* pose = pose_of(device);
  return pose != nullptr && pose->exclusive;
}

std::optional<cl_mem_flags> posed_buffer_flags(cl_context context, cl_mem_flags flags, size_t bytes) {
  constexpr cl_mem_flags unrestricted = 1 << 23;
  const Pose* pose = pose_of(context);
  if (pose != nullptr && pose->vendor == intel) flags &= ~force_host_memory_intel;
  if (pose == nullptr || pose->most_in_one_buffer == 0 || bytes <= pose->most_in_one_buffer) return flags;
  return pose->vendor == intel && (flags & unrestricted) != 0 ? std::optional(flags & ~unrestricted) : std::nullopt;
}

bool cannot_describe(cl_program program) {
  if (!is_nvidia(pose_of(program))) return false;
  std::array<cl_kernel, 64> kernels{};
  cl_uint count = 0;
  clCreateKernelsInProgram(program, kernels.size(), kernels.data(), &count);
  bool has_none = false;
  for (cl_kernel kernel : std::span(kernels).first(count)) {
    has_none = has_none || ask<cl_uint>(REAL(clGetKernelInfo), kernel, CL_KERNEL_NUM_ARGS) == 0;
    REAL(clReleaseKernel)(kernel);
  }
  return has_none;
}

bool refuses_group(cl_kernel kernel, std::span<const size_t> group) {
  if (std::accumulate(group.begin(), group.end(), size_t{1}, std::multiplies()) <= 256) return false;
  const Pose* pose = pose_of(ask<cl_context>(REAL(clGetKernelInfo), kernel, CL_KERNEL_CONTEXT));
  if (pose == nullptr || pose->vendor != amd) return false;
  using Sizes = std::array<size_t, 3>;
  return ask<Sizes>(REAL(clGetKernelWorkGroupInfo), kernel, nullptr, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)[0] == 0;
}

void garble_time_of_wait(cl_event event, cl_profiling_info query, cl_ulong& time) {
  if (ask<cl_command_type>(REAL(clGetEventInfo), event, CL_EVENT_COMMAND_TYPE) != CL_COMMAND_BARRIER) return;
  if (!is_nvidia(pose_of(ask<cl_context>(REAL(clGetEventInfo), event, CL_EVENT_CONTEXT)))) return;
  static std::atomic<int> ends_told;
  if (query == CL_PROFILING_COMMAND_START && ends_told % 2 == 0) time = 0;
  if (query == CL_PROFILING_COMMAND_END) time = ends_told++ % 2 == 0 ? 0 : 1;
}

std::string posed_source(std::string source) {
  const char* const fatal = std::getenv("TEST_DRIVER_CRASHES_ON");
  if (fatal != nullptr && source.find(fatal) != std::string::npos) std::fputs("last words\n", stderr), std::abort();
  if (const char* from = std::getenv("TEST_DRIVER_MISREADS")) replace_all(source, from, std::getenv("TEST_DRIVER_AS"));
  return source;
}

std::optional<std::string> posed_options(cl_program program, std::string options) {
  const Pose* pose = pose_of(program);
  if (pose == nullptr) return options;
  if (options.find("PAIRED_TILES") != std::string::npos) return std::nullopt;  // tensor cores cannot be imitated
  replace_all(options, std::string("=CLSTREAM_ATOMICS_") + pose->working_atomics, "=CLSTREAM_ATOMICS_CAS");
  if (pose->vendor == intel) {
    replace_all(options, " -cl-std=CL3.0", "");
    replace_all(options, " -DCLSTREAM_LARGE_REGISTER_FILE", "");
    replace_all(options, " -cl-intel-greater-than-4GB-buffer-required", "");
  }
  if (pose->miscompiles != nullptr && options.find(pose->miscompiles) != std::string::npos) {
    replace_all(options, "-DB_TRANSPOSED=0", "-DB_TRANSPOSED=1");
    replace_all(options, "-DLANES=double", "-DLANES=float");
  }
  if (pose->builtin_does_nothing) {
    replace_all(options, "=CLSTREAM_ATOMICS_AMD",
                "=CLSTREAM_ATOMICS_AMD -D__builtin_amdgcn_global_atomic_fadd_f64=(void)");
  }
  return options;
}

}  // namespace layer
