#include "ops/choice.hpp"

#include "runtime/log.hpp"
#include "runtime/self_test.hpp"
#include "runtime/transfer.hpp"

namespace clstream {
namespace {

std::vector<double> small_whole_numbers(int count, int period) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = i * i % period - period / 2.0;
  return values;
}

// Many teams add the same awkward product to one C. The sums are exact, so the comparison is too.
bool multiplies_rightly(Stream& stream, const Plan& plan) {
  constexpr Shape shape{37, 19, 7};
  constexpr int count = 500;
  const auto a = small_whole_numbers(shape.m * shape.k, 13);
  const auto b = small_whole_numbers(shape.k * shape.n, 11);
  auto c = small_whole_numbers(shape.m * shape.n, 7);
  Job job;
  job.a = Array(to_device(stream, a));
  job.b = Array(to_device(stream, b));
  job.c = Array(to_device(stream, c));
  job.records = Array(to_device(stream, std::vector<clstream_offsets>(count)));
  job.layout.count = count;
  job.smallest = job.largest = job.typical = shape;
  plan.run(stream, job);
  for (int j = 0; j < shape.n; ++j) {
    for (int l = 0; l < shape.k; ++l) {
      for (int i = 0; i < shape.m; ++i) c[j * shape.m + i] += count * a[l * shape.m + i] * b[j * shape.k + l];
    }
  }
  return to_host<double>(stream, job.c.region, c.size()) == c;
}

std::optional<std::string> objection_to(const Family& family, Device& device) {
  const Variant variant{.type = {}, .shape = family.size_class({1, 1, 1})};
  const Tiling tiling = family.rule(device.hardware(), variant);
  return self_test(device, family.source(device, variant, tiling),
                   [&](Stream& stream) { return multiplies_rightly(stream, Plan(device, family, variant, tiling)); });
}

[[noreturn]] void refuse_setting(const Device& device, std::string_view reason) {
  fail(CLSTREAM_INVALID_SETTING, "CLSTREAM_KERNELS={} does not work on {}: {}", settings().kernels,
       device.hardware().name, reason);
}

// Only data-centre chips (8.0, 9.0, 10.0) have FP64 tensor cores, but the others run the instruction too.
const Family& tensor_family(Device& device) {
  const Family& family = mma_family(device.hardware().nvidia_sm >= 90 && settings().kernels != "mma-sm80");
  const auto objection = objection_to(family, device);
  if (!objection) return family;
  if (!settings().kernels.empty()) refuse_setting(device, *objection);
  say("using the portable kernels on {}, because the tensor-core ones failed: {}", device.hardware().name, *objection);
  return portable_family();
}

const Family& choose(Device& device, ElementType type) {
  const Hardware& hardware = device.hardware();
  const std::string& forced = settings().kernels;
  require_support(device, type);
  if (forced == "portable") return portable_family();
  if (forced == "cpu" && !hardware.is_cpu()) refuse_setting(device, "it is not a CPU");
  if (forced.starts_with("mma") && hardware.nvidia_sm < 80)
    refuse_setting(device, "that needs NVIDIA's sm_80 or later");
  if (hardware.is_cpu()) return cpu_family();
  return hardware.nvidia_sm >= 80 && type.is_real_double() ? tensor_family(device) : portable_family();
}

}  // namespace

const Family& family_for(Device& device, ElementType type) {
  auto& chosen = state_of<Slots<ElementType, Once<const Family*>>>(device)[type];
  return *chosen.get([&] { return &choose(device, type); });
}

}  // namespace clstream
