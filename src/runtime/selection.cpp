#include "runtime/selection.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace clstream::core {
namespace {

bool has_type(const Hardware& device, std::string_view type) {
  if (type == "gpu") return device.is_gpu();
  if (type == "cpu") return device.is_cpu();
  return type.empty() || type == "all" || device.kind == Hardware::Kind::other;
}

bool matches(const Hardware& device, const DeviceWish& wish) {
  if (wish.text == "gpu" || wish.text == "cpu") return has_type(device, wish.text);
  const bool named = wish.text == "auto" || contains(lowercase(device.name), wish.text) ||
                     contains(lowercase(device.vendor), wish.text) || contains(lowercase(device.platform), wish.text);
  return named && has_type(device, wish.type) && contains(lowercase(device.vendor), wish.vendor);
}

// Hosts deal their ranks out over the visible devices, so those should be equally fast.
bool alike(const Hardware& one, const Hardware& other) {
  return one.platform_handle == other.platform_handle && one.kind == other.kind &&
         (one.is_cpu() || one.name == other.name);
}

[[noreturn]] void refuse(const std::vector<Hardware>& present, const DeviceWish& wish) {
  std::string choices;
  for (size_t i = 0; i < present.size(); ++i) {
    choices += fmt::format("\n  {}: {} ({}, {})", i, present[i].name, present[i].vendor, present[i].platform);
  }
  fail(CLSTREAM_INVALID_SETTING,
       "{} matches no device. CLSTREAM_DEVICE takes gpu, cpu, indices, or part of a name or vendor:{}", wish.as_written,
       choices);
}

// Empty unless the text is a list of numbers.
std::vector<int> indices_in(std::string_view text) {
  std::vector<int> indices;
  for (const std::string_view word : split(text, ",;: \t")) {
    const auto index = parse_number(word);
    if (!index) return {};
    if (std::ranges::find(indices, *index) == indices.end()) indices.push_back(*index);
  }
  return indices;
}

}  // namespace

std::vector<int> select_devices(const std::vector<Hardware>& present, const DeviceWish& wish) {
  if (present.empty()) return {};
  std::vector<int> selected = indices_in(wish.text);
  const auto exists = [&](int index) { return index >= 0 && index < std::ssize(present); };
  if (!selected.empty() && std::ranges::all_of(selected, exists)) return selected;
  // A long number that is no index may be a model's name, such as 4090.
  if (!selected.empty() && wish.text.size() < 3) refuse(present, wish);
  selected.clear();
  for (int index = 0; exists(index); ++index) {
    if (matches(present[index], wish)) selected.push_back(index);
  }
  if (selected.empty()) refuse(present, wish);
  if (wish.position) return {selected[*wish.position % selected.size()]};
  const Hardware& best = present[selected.front()];
  std::erase_if(selected, [&](int index) { return !alike(present[index], best); });
  return selected;
}

bool is_met_by(const std::vector<Hardware>& head, const DeviceWish& wish) {
  const std::vector<int> indices = indices_in(wish.text);
  const auto is_in_head = [&](int index) { return index >= 0 && index < std::ssize(head); };
  if (!indices.empty()) return std::ranges::all_of(indices, is_in_head);
  const auto matching = std::ranges::count_if(head, [&](const Hardware& device) { return matches(device, wish); });
  return wish.position.value_or(0) < matching;
}

std::string why_not_selected(const Hardware& device, const Hardware& best_selected, const DeviceWish& wish) {
  const bool by_number = wish.position || !indices_in(wish.text).empty();
  if (by_number || !matches(device, wish)) return wish.as_written + " leaves it out";
  if (device.kind == Hardware::Kind::other) return "it is neither a GPU nor a CPU";
  if (device.is_too_old()) return "its driver has only " + device.version;
  if (best_selected.fp64 && !device.fp64) return "it has no double precision";
  return "it ranks below " + best_selected.name + ", and the visible devices should be alike";
}

void explain_unused_gpus(const std::vector<Hardware>& present, const Hardware& best_selected, const DeviceWish& wish) {
  if (!best_selected.is_cpu() || !wish.as_written.empty()) return;
  const auto gpu = std::ranges::find_if(present, &Hardware::is_gpu);
  std::error_code ignored;
  if (gpu != present.end()) {
    say("running on the CPU and not on {}, because {}. CLSTREAM_DEVICE overrides that", gpu->name,
        why_not_selected(*gpu, best_selected, wish));
  } else if (std::filesystem::exists("/dev/nvidiactl", ignored) || std::filesystem::exists("/dev/kfd", ignored)) {
    say("running on the CPU: this machine has a GPU, but no OpenCL driver offers it. Install the vendor's, check that "
        "the job may use the GPU, and stop NVIDIA's MPS if it runs. CLSTREAM_DEVICE=cpu silences this");
  }
}

}  // namespace clstream::core
