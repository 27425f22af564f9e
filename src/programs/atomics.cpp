#include "programs/atomics.hpp"

#include <algorithm>
#include <array>

#include "base/log.hpp"
#include "programs/self_test.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {
namespace {

bool offers_extension(const Hardware& hardware, bool fp64) {
  constexpr cl_device_info fp32_atomics = 0x4231;
  constexpr cl_device_info fp64_atomics = 0x4232;
  constexpr cl_device_info atomic_memory = 0x1063;
  constexpr cl_bitfield global_add = 1 << 1;
  constexpr cl_bitfield device_scope = 1 << 5;  // optional from OpenCL 3.0 on
  return hardware.has("cl_ext_float_atomics") && !hardware.version.starts_with("OpenCL 1") &&
         (hardware.answer_to(fp64 ? fp64_atomics : fp32_atomics, cl_bitfield{}) & global_add) != 0 &&
         (hardware.answer_to(atomic_memory, device_scope) & device_scope) != 0;
}

struct Method {
  std::string_view name;
  std::string_view macro;
  bool (*offered)(const Hardware&, bool fp64);
};

// In order of preference.
constexpr std::array methods{
    Method{"ext", "CLSTREAM_ATOMICS_EXT", offers_extension},
    Method{"amd", "CLSTREAM_ATOMICS_AMD", [](const Hardware& on, bool) { return has_amd_atomic_add(on.name); }},
    Method{"ptx", "CLSTREAM_ATOMICS_PTX",
           [](const Hardware& on, bool fp64) { return on.nvidia_sm >= (fp64 ? 60 : 20); }},
    Method{"cas", "CLSTREAM_ATOMICS_CAS",
           [](const Hardware& on, bool fp64) { return !fp64 || on.has("cl_khr_int64_base_atomics"); }},
};

void apply(const Method& method, Source& source, const Hardware& hardware, Precision precision) {
  source.define(precision == Precision::fp64 ? "CLSTREAM_ATOMICS_FP64" : "CLSTREAM_ATOMICS_FP32", method.macro);
  if (method.name == "ext" && !contains(source.options, "-cl-std="))
    source.options += hardware.version.starts_with("OpenCL 2") ? " -cl-std=CL2.0" : " -cl-std=CL3.0";
}

// The sums stay exact even in float, so any lost or doubled update shows. But on busy cores the workers only take
// turns, and meet once in a time slice. So a right result counts only after many meetings.
template <class Real>
std::optional<bool> add_under_contention(Stream& stream, Kernel& kernel) {
  constexpr int sum_count = 4;
  constexpr int enough_meetings = 100;
  const Hardware& hardware = stream.device().hardware();
  const int most_rounds = hardware.compute_units > 1 ? 512 : 1;
  const Grid grid(256, hardware.group_items(64));
  const Region sums = to_device(stream, std::vector<Real>(sum_count));
  const Region whole = to_device(stream, std::vector<int>(sum_count + 1));
  kernel.launch(stream, grid, sums.buffer(), whole.buffer(), sum_count, most_rounds, enough_meetings);
  const auto expected = to_host<int>(stream, whole, sum_count + 1);
  const bool has_run = std::cmp_greater_equal(expected[0], grid.items[0] / sum_count);
  if (!has_run || to_host<Real>(stream, sums, sum_count) != std::vector<Real>(expected.begin(), expected.end() - 1))
    return false;
  return expected.back() >= enough_meetings ? std::optional(true) : std::nullopt;
}

void test_method(const Method& method, Device& device, Precision precision) {
  Source source = Source::embedded("atomics_test.cl").define("REAL", real_name(precision));
  apply(method, source, device.hardware(), precision);
  require_self_test(device, source, [&](Stream& stream) {
    Kernel& kernel = Kernel::get(device, source, "contend");
    const auto add = precision == Precision::fp64 ? add_under_contention<double> : add_under_contention<float>;
    std::optional<bool> is_right;
    for (int attempt = 0; attempt < 3 && !is_right; ++attempt) is_right = add(stream, kernel);
    return is_right;
  });
}

const Method* choose_method(Device& device, Precision precision) {
  const std::string& forced = settings().atomics;
  const Hardware& hardware = device.hardware();
  for (const Method& method : methods) {
    if (forced.empty() ? !method.offered(hardware, precision == Precision::fp64) : method.name != forced) continue;
    const auto failure = kernel_failure_in([&] { test_method(method, device, precision); });
    if (!failure) return &method;
    if (!forced.empty()) {
      fail(CLSTREAM_INVALID_SETTING, "CLSTREAM_ATOMICS={} does not work on {}: {}", forced, hardware.name,
           failure->what());
    }
    say("not using the atomics method {} for {} on {}: {}", method.name, real_name(precision), hardware.name,
        failure->what());
  }
  fail(CLSTREAM_UNSUPPORTED, "{} has no working atomic add for {}", hardware.name, real_name(precision));
}

const Method& method_for(Device& device, Precision precision) {
  auto& chosen = state_of<GrowingMap<Precision, TriedOnce<const Method*>>>(device)[precision];
  return *chosen.get([&] { return choose_method(device, precision); });
}

}  // namespace

// A list, because later targets do not all have the instruction.
bool has_amd_atomic_add(std::string_view target) {
  return is_amd_target_among(target, {"gfx90a", "gfx940", "gfx941", "gfx942", "gfx950", "gfx1250"});
}

std::string_view atomics_method(Device& device, Precision precision) { return method_for(device, precision).name; }

void use_atomics(Source& source, Device& device, Precision precision) {
  apply(method_for(device, precision), source, device.hardware(), precision);
}

}  // namespace clstream::core
