// The kernels of a call's highest degree serve its lower ones too, until a compile is likely to pay.
#include "ops/grid/choice.hpp"

#include <set>

#include "ops/grid/self_test.hpp"
#include "programs/candidate.hpp"
#include "programs/program.hpp"

namespace clstream::core::grid {
namespace {

// Not on a CPU, where the padding would slow most of a run, and the compile would take one of its cores.
bool allows_padding(const Device& device) { return settings().specialize.empty() && device.hardware().is_gpu(); }

Scheme highest_of_its_method(Scheme scheme, const std::vector<Scheme>& all) {
  for (const Scheme other : all) {
    if (other.method == scheme.method) scheme.degree = std::max(scheme.degree, other.degree);
  }
  return scheme;
}

// The compile takes a core that is idle, so any scheme in real use is worth it.
double share_of_price(double flops) {
  constexpr double calls_in_real_use = 32;
  constexpr double flops_in_real_use = 2e10;
  return std::max(1 / calls_in_real_use, flops / flops_in_real_use);
}

// The general kernels take over from those that fail.
Candidate<Kernels>& candidate_for(Device& device, Scheme scheme) {
  return Candidate<Kernels>::of(device, scheme, [&] {
    Candidate<Kernels>::Recipe recipe{[=, &device] { return tested_kernels(device, scheme); },
                                      [=, &device] { return is_cached(device, points_source(device, scheme)); }};
    const Scheme general = Scheme::general(scheme.reproducible);
    if (scheme == general) return recipe;
    recipe.fallback = [=, &device]() -> Candidate<Kernels>& { return candidate_for(device, general); };
    recipe.warning = "trying GRID's general kernels, which are slower:";
    return recipe;
  });
}

// An earlier call may have had a higher degree built.
Scheme at_hand_or_same(Device& device, Scheme scheme) {
  for (Scheme higher = scheme; higher.method != METHOD_DIRECT;
       higher = Scheme::serving(higher.method, higher.degree + 1, higher.reproducible)) {
    if (candidate_for(device, higher).is_at_hand()) return higher;
  }
  return scheme;
}

std::vector<Kernels> working_kernels(Device& device, const std::vector<Scheme>& schemes) {
  std::vector<std::function<void()>> builds;
  for (const Scheme scheme : std::set(schemes.begin(), schemes.end())) {
    Candidate<Kernels>& candidate = candidate_for(device, scheme);
    if (!candidate.is_tried()) builds.emplace_back([&candidate] { candidate.works(); });
  }
  build_side_by_side(builds);
  std::vector<Kernels> all;
  all.reserve(schemes.size());
  for (const Scheme scheme : schemes) all.push_back(candidate_for(device, scheme).first_working().kernels());
  return all;
}

}  // namespace

std::vector<Kernels> chosen_kernels(Device& device, double flops, const std::vector<Scheme>& wanted) {
  if (!allows_padding(device)) return working_kernels(device, wanted);
  std::vector<Scheme> serving = wanted;
  std::set<Scheme> missed;
  for (Scheme& scheme : serving) {
    const Scheme highest = at_hand_or_same(device, highest_of_its_method(scheme, wanted));
    // The two round differently, so reproducible bits must not depend on which is ready.
    if (scheme == highest || scheme.reproducible || candidate_for(device, scheme).is_at_hand()) continue;
    missed.insert(std::exchange(scheme, highest));
  }
  std::vector<Kernels> kernels = working_kernels(device, serving);
  for (const Scheme scheme : missed) candidate_for(device, scheme).note_missed(share_of_price(flops));
  return kernels;
}

}  // namespace clstream::core::grid
