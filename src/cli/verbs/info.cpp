// clstream info and clstream cache: what is there, and what is in force.
#include <fmt/ranges.h>

#include "base/settings.hpp"
#include "cli/verbs/inventory.hpp"
#include "cli/verbs/verbs.hpp"
#include "programs/cache.hpp"
#include "runtime/device.hpp"

namespace clstream::cli {
namespace {

std::string standing_of(const Json& device) {
  if (!device["visible"]) return "Not used, because " + device["why_not"].get<std::string>();
  return device["default"] ? "Used, and the default" : "Used";
}

void print_device(size_t index, const Json& device) {
  const auto text = [&](const std::string& key) { return device[key].get<std::string>(); };
  const auto gibibytes = [&](const char* key) { return device[key].get<double>() / (1 << 30); };
  const char* const kind = device["type"] == "gpu" ? "A GPU" : device["type"] == "cpu" ? "A CPU" : "An accelerator";
  fmt::print("\nDevice {}: {}\n  {}\n", index, text("name"), standing_of(device));
  fmt::print("  {} by {}, with {} compute units and {}double precision\n", kind, text("vendor"),
             device["compute_units"].get<int>(), device["fp64"] ? "" : "no ");
  fmt::print("  Driver: {} {}\n", text("platform"), text("driver"));
  fmt::print("  Memory: {:.1f} GiB, and {:.1f} GiB for one allocation\n", gibibytes("memory_bytes"),
             gibibytes("max_allocation_bytes"));
  if (!device["visible"]) return;
  fmt::print("  Kernel families: {}\n", fmt::join(device["families"].get<std::vector<std::string>>(), ", "));
  for (const std::string type : {"double", "float"})
    fmt::print("  For {}: kernels {}, atomic adds {}\n", type, text("kernels_" + type), text("atomics_" + type));
}

void print_report(const Json& report) {
  fmt::print("clstream {}\nOps: {}\n", clstream_version(), fmt::join(op_names(), ", "));
  for (size_t index = 0; index < report["devices"].size(); ++index) print_device(index, report["devices"][index]);
  fmt::print("\nSettings\n");
  for (const auto& setting : report["settings"].items()) {
    const Json& value = setting.value();
    fmt::print("  {:<22}{}\n", setting.key(), value.is_string() ? value.get<std::string>() : value.dump());
  }
}

}  // namespace

int info(const InfoOptions& options) {
  const Json report{{"version", clstream_version()},
                    {"ops", op_names()},
                    {"devices", describe_devices()},
                    {"settings", describe_settings()}};
  options.json ? fmt::print("{}\n", indented(report)) : print_report(report);
  std::fflush(stdout);
  if (report["devices"].empty()) device_at(0);  // throws, for job scripts to test, and says what to install
  return 0;
}

int cache(const CacheOptions& options) {
  if (settings().cache_dir.empty()) {
    fmt::print("The kernel cache is off: CLSTREAM_CACHE_DIR says so, or there is no home folder.\n");
    return 0;
  }
  const auto entries = cache_entries();
  uintmax_t bytes = 0;
  for (const auto& entry : entries) {
    bytes += file_size(entry);
    if (options.clear) std::filesystem::remove(entry);
  }
  fmt::print("{}: {}{} entries, {:.1f} MB\n", settings().cache_dir.string(), options.clear ? "removed " : "",
             entries.size(), 1e-6 * static_cast<double>(bytes));
  return 0;
}

}  // namespace clstream::cli
