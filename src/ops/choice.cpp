#include "ops/choice.hpp"

#include "ops/proof.hpp"
#include "runtime/log.hpp"

namespace clstream {
namespace {

std::optional<std::string> objection_to(const Family& family, Device& device) try {
  const Variant variant{.type = {}, .shape = family.size_class({1, 1, 1})};
  proven_plan(device, family, variant, family.rule(device.hardware(), variant));
  return std::nullopt;
} catch (const Failure& failure) {
  if (failure.status() != CLSTREAM_BUILD_FAILED) throw;
  return failure.what();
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
