#include "programs/atomics.hpp"

#include <algorithm>
#include <array>

#include "base/log.hpp"
#include "base/text.hpp"
#include "programs/kernel.hpp"
#include "programs/self_test.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {
namespace {

// A bit field from a query that is newer than our headers; `otherwise` if the driver does not know it either.
cl_bitfield capabilities(const Hardware& hardware, cl_device_info query, cl_bitfield otherwise) {
  cl_bitfield bits = 0;
  return clGetDeviceInfo(hardware.handle(), query, sizeof bits, &bits, nullptr) == CL_SUCCESS ? bits : otherwise;
}

bool offers_extension(const Hardware& hardware, Precision precision) {
  constexpr cl_device_info fp32_atomics = 0x4231;
  constexpr cl_device_info fp64_atomics = 0x4232;
  constexpr cl_device_info atomic_memory = 0x1063;
  constexpr cl_bitfield global_add = 1 << 1;
  constexpr cl_bitfield device_scope = 1 << 5;  // optional from OpenCL 3.0 on
  return hardware.has("cl_ext_float_atomics") && !hardware.version.starts_with("OpenCL 1") &&
         (capabilities(hardware, precision == Precision::fp64 ? fp64_atomics : fp32_atomics, 0) & global_add) != 0 &&
         (capabilities(hardware, atomic_memory, device_scope) & device_scope) != 0;
}

// A list, because later targets do not all have the instruction. Names may end in features: gfx90a:xnack-.
bool offers_amd_builtin(const Hardware& hardware, Precision /*precision*/) {
  constexpr std::array targets{"gfx90a", "gfx940", "gfx941", "gfx942", "gfx950", "gfx1250"};
  return std::ranges::any_of(targets, [&](const char* target) { return hardware.name.starts_with(target); });
}

bool offers_ptx(const Hardware& hardware, Precision precision) {
  return hardware.nvidia_sm >= (precision == Precision::fp64 ? 60 : 20);
}

bool offers_compare_and_swap(const Hardware& hardware, Precision precision) {
  return precision == Precision::fp32 || hardware.has("cl_khr_int64_base_atomics");
}

struct Method {
  std::string_view name;
  std::string_view macro;
  bool (*offered)(const Hardware&, Precision);
};

// In order of preference.
constexpr std::array methods{
    Method{"ext", "CLSTREAM_ATOMICS_EXT", offers_extension},
    Method{"amd", "CLSTREAM_ATOMICS_AMD", offers_amd_builtin},
    Method{"ptx", "CLSTREAM_ATOMICS_PTX", offers_ptx},
    Method{"cas", "CLSTREAM_ATOMICS_CAS", offers_compare_and_swap},
};

void apply(const Method& method, Source& source, const Hardware& hardware, Precision precision) {
  source.define(precision == Precision::fp64 ? "CLSTREAM_ATOMICS_FP64" : "CLSTREAM_ATOMICS_FP32", method.macro);
  if (method.name == "ext" && !contains(source.options, "-cl-std=")) {
    const bool version_2 = hardware.version.starts_with("OpenCL 2");
    source.options += version_2 ? " -cl-std=CL2.0" : " -cl-std=CL3.0";
  }
}

// Many groups add small whole numbers to a few sums, so that any lost or doubled update shows exactly.
template <class Real>
bool adds_under_contention(Stream& stream, const Source& source) {
  constexpr int sum_count = 3;
  constexpr int rounds = 16;
  const Grid grid(256, std::min(64, stream.device().hardware().max_group_items));
  std::vector<Real> expected(sum_count);
  const Region sums = to_device(stream, expected);
  Kernel::get(stream.device(), source, "contend").launch(stream, grid, sums.buffer(), sum_count, rounds);
  for (size_t item = 0; item < grid.items[0]; ++item) {
    for (size_t round = 0; round < rounds; ++round) expected[(item + round) % sum_count] += Real(1 + item % 5);
  }
  return to_host<Real>(stream, sums, sum_count) == expected;
}

std::optional<std::string> objection_to(const Method& method, Device& device, Precision precision) {
  Source source = Source::embedded("atomics_test.cl").define("REAL", real_name(precision));
  apply(method, source, device.hardware(), precision);
  return self_test(device, source, [&](Stream& stream) {
    return precision == Precision::fp64 ? adds_under_contention<double>(stream, source)
                                        : adds_under_contention<float>(stream, source);
  });
}

const Method* choose_method(Device& device, Precision precision) {
  const std::string& forced = settings().atomics;
  const Hardware& hardware = device.hardware();
  for (const Method& method : methods) {
    if (forced.empty() ? !method.offered(hardware, precision) : method.name != forced) continue;
    const auto objection = objection_to(method, device, precision);
    if (!objection) return &method;
    if (!forced.empty()) {
      fail(CLSTREAM_INVALID_SETTING, "CLSTREAM_ATOMICS={} does not work on {}: {}", forced, hardware.name, *objection);
    }
    say("not using the atomics method {} for {} on {}: {}", method.name, real_name(precision), hardware.name,
        *objection);
  }
  fail(CLSTREAM_UNSUPPORTED, "{} has no working atomic add for {}", hardware.name, real_name(precision));
}

const Method& method_for(Device& device, Precision precision) {
  auto& chosen = state_of<GrowingMap<Precision, TriedOnce<const Method*>>>(device)[precision];
  return *chosen.get([&] { return choose_method(device, precision); });
}

}  // namespace

std::string_view atomics_method(Device& device, Precision precision) { return method_for(device, precision).name; }

void use_atomics(Source& source, Device& device, Precision precision) {
  apply(method_for(device, precision), source, device.hardware(), precision);
}

}  // namespace clstream::core
