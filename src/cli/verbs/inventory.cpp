#include "cli/verbs/inventory.hpp"

#include "base/settings.hpp"
#include "ops/batch/choice.hpp"
#include "programs/atomics.hpp"
#include "runtime/device.hpp"

namespace clstream::cli {
namespace {

using namespace core;

// A report should show a failure in its place, and go on.
template <class Question>
std::string answer_or_failure(const Question& question) {
  try {
    return std::string(question());
  } catch (...) {
    return fmt::format("none: {}", current_failure().what());
  }
}

Json describe_hardware(const Hardware& hardware) {
  const char* kind = hardware.is_gpu() ? "gpu" : "other";
  return {{"name", hardware.name},
          {"vendor", hardware.vendor},
          {"platform", hardware.platform},
          {"driver", hardware.driver},
          {"type", hardware.is_cpu() ? "cpu" : kind},
          {"fp64", hardware.fp64},
          {"compute_units", hardware.compute_units},
          {"memory_bytes", hardware.memory_bytes},
          {"max_allocation_bytes", hardware.max_allocation_bytes}};
}

// This runs the self-tests, so it is done only for the devices that a job would open too.
void add_choices(Json& entry, Device& device) {
  for (const Family* family : families()) {
    if (family->runs_on(device.hardware())) entry["families"].push_back(family->name);
  }
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    const std::string name = real_name(precision);
    entry["kernels_" + name] = answer_or_failure([&] { return family_for(device, {precision, 1}).name; });
    entry["atomics_" + name] = answer_or_failure([&] {
      require_support(device, {precision, 1});
      return atomics_method(device, precision);
    });
  }
}

}  // namespace

Json describe_devices() {
  const auto present = discover_hardware();
  const auto selected = select_devices(present, settings().device);
  Json list = Json::array();
  for (int index = 0; index < std::ssize(present); ++index) {
    Json& entry = list.emplace_back(describe_hardware(present[index]));
    const auto place = std::ranges::find(selected, index);
    entry["visible"] = place != selected.end();
    if (place == selected.end()) {
      entry["why_not"] = why_not_selected(present[index], present[selected.front()], settings().device);
    } else {
      Device& device = device_at(static_cast<int>(place - selected.begin()));
      entry["default"] = &device == &default_device();
      add_choices(entry, device);
    }
  }
  return list;
}

Json describe_settings() {
  Json all;
  for (const auto& [name, value] : settings_in_force())
    all[name] = std::visit([](const auto& shown) { return Json(shown); }, value);
  return all;
}

}  // namespace clstream::cli
