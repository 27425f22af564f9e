// The kernels of a call's highest degree serve its lower ones too, until a compile is likely to pay.
#include "grid/choice.hpp"

#include <map>
#include <set>

#include "background.hpp"
#include "grid/self_test.hpp"

namespace clstream::grid {
namespace {

// Not on a CPU, where the padding would slow most of a run, and the compile would take one of its cores.
bool allows_stand_ins(clstream_device* device) {
  const std::string_view specialize = detail::made_by<const char*>(clstream_setting_specialize);
  return specialize == "auto" && device_info(device).is_gpu != 0;
}

Variant highest_of_its_method(Variant variant, const std::vector<Variant>& all) {
  for (const Variant other : all) {
    if (other.method == variant.method) variant.degree = std::max(variant.degree, other.degree);
  }
  return variant;
}

// The compile takes a core that is idle, so any variant in real use is worth it.
double share_of_price(const TaskList& list) {
  constexpr double calls_in_real_use = 32;
  constexpr double flops_in_real_use = 2e10;
  return std::max(1 / calls_in_real_use, list.flops / flops_in_real_use);
}

// The call that completes a variant's price has it built.
void note_missed(const TaskList& list, Variant variant) {
  static auto* const all_paid = new std::map<std::pair<clstream_device*, Variant>, double>;
  static extras::Mutex mutex;
  const std::lock_guard lock(mutex);
  double& paid = (*all_paid)[{list.device, variant}];
  const double before = std::exchange(paid, paid + share_of_price(list));
  if (before >= 1 || paid < 1) return;
  extras::build_in_background("GRID's kernels of a higher degree stay",
                              [device = list.device, variant] { tested_kernels(device, {variant}); });
}

}  // namespace

std::vector<Kernels> chosen_kernels(const TaskList& list, const std::vector<Variant>& wanted) {
  if (!allows_stand_ins(list.device)) return tested_kernels(list.device, wanted);
  std::vector<Variant> serving = wanted;
  std::set<Variant> missed;
  for (Variant& variant : serving) {
    const Variant highest = highest_of_its_method(variant, wanted);
    // The two round differently, so reproducible bits must not depend on which is ready.
    if (variant == highest || variant.reproducible || is_at_hand(list.device, variant)) continue;
    missed.insert(std::exchange(variant, highest));
  }
  std::vector<Kernels> kernels = tested_kernels(list.device, serving);
  for (const Variant variant : missed) note_missed(list, variant);  // only now: drivers compile one program at a time
  return kernels;
}

}  // namespace clstream::grid
