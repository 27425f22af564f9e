#include "ops/batch/choice.hpp"

#include "base/log.hpp"
#include "ops/batch/payoff.hpp"
#include "ops/batch/self_test.hpp"
#include "ops/batch/tuning.hpp"
#include "programs/candidate.hpp"
#include "programs/program.hpp"

namespace clstream::core {
namespace {

[[noreturn]] void refuse_setting(const Device& device, std::string_view reason) {
  fail(CLSTREAM_INVALID_SETTING, "CLSTREAM_KERNELS={} does not work on {}: {}", settings().kernels,
       device.hardware().name, reason);
}

std::string warning_of_portable(const Device& device, const Family& instead_of) {
  return fmt::format("using the portable kernels on {}, because those of the family {} failed:", device.hardware().name,
                     instead_of.name);
}

// The GEMM takes the family to mean that its matrix instruction works, so that is tested at once.
const Family& working_family(Device& device, ElementType type) {
  require_support(device, type);
  const Family& family = best_family(device, type);
  if (family.instruction == MatrixInstruction::none) return family;
  const auto failure = kernel_failure_in([&] { test_family(device, family, type); });
  if (!failure) return family;
  if (!settings().kernels.empty()) refuse_setting(device, failure->what());
  say("{} {}", warning_of_portable(device, family), failure->what());
  return portable_family;
}

using BatchCandidate = Candidate<BatchKernel>;

BatchCandidate& candidate_for(Device& device, const Family& family, const Variant& variant);

BatchCandidate& any_shape_candidate(Device& device, const Family& family, Variant like) {
  like.fixed_shape = false;
  like.shape = family.size_class(like.shape);
  return candidate_for(device, family, like);
}

// Nothing stands in for what a setting forces.
bool has_fallback(const Family& family, const Variant& variant) {
  if (variant.fixed_shape) return settings().specialize != "always";
  return &family != &portable_family && settings().kernels.empty();
}

BatchCandidate::Recipe recipe_for(Device& device, const Family& family, const Variant& variant) {
  const Family& own = family_of_kernel(device, family, variant);
  const Tiling tiling = tiling_for(device, own, variant);
  BatchCandidate::Recipe recipe{
      [=, &device, &own] { return tested_kernel(device, own, variant, tiling); },
      [=, &device, &own] { return is_cached(device, source_of(device, own, variant, tiling)); }};
  if (!has_fallback(family, variant)) return recipe;
  recipe.fallback = [=, &device, &family]() -> BatchCandidate& {
    return any_shape_candidate(device, variant.fixed_shape ? family : portable_family, variant);
  };
  recipe.warning = variant.fixed_shape
                       ? fmt::format("the slower any-shape kernel serves {}, because", variant.shape.name())
                       : warning_of_portable(device, family);
  return recipe;
}

BatchCandidate& candidate_for(Device& device, const Family& family, const Variant& variant) {
  return BatchCandidate::of(device, std::pair(&family, variant), [&] { return recipe_for(device, family, variant); });
}

enum class Specializing { no, once_it_pays, at_once };

Specializing specializing_for(const Products& products) {
  if (!products.is_pure() || settings().specialize == "never" || !can_be_tested(products.largest))
    return Specializing::no;
  if (settings().specialize == "always") return Specializing::at_once;
  if (!products.reproducible) return Specializing::once_it_pays;
  // The two kernels may round differently, so the choice must follow from this batch alone.
  return is_large(products) ? Specializing::at_once : Specializing::no;
}

const BatchKernel* launch_first_that_works(BatchCandidate& first, Stream& stream, Products& products) {
  BatchCandidate& working = first.first_working();
  return working.survives([&] { working.kernels().launch(stream, products); }) ? &working.kernels() : nullptr;
}

}  // namespace

// The setting "mma" also admits "mma-sm80". A type that no admitted family serves goes to the portable one.
const Family& best_family(const Device& device, ElementType type) {
  const std::string& forced = settings().kernels;
  std::vector<const Family*> admitted;
  std::ranges::copy_if(families(), std::back_inserter(admitted), [&](const Family* family) {
    return forced.empty() || (std::string(family->name) + '-').starts_with(forced + '-');
  });
  const char* const requirement = admitted.front()->requirement;
  std::erase_if(admitted, [&](const Family* family) {
    return !family->runs_on(device.hardware()) && (forced.empty() || !family->has_stand_in);
  });
  if (admitted.empty()) refuse_setting(device, fmt::format("that needs {}", requirement));
  std::erase_if(admitted, [&](const Family* family) { return !family->serves(type); });
  return admitted.empty() ? portable_family : *admitted.back();
}

const Family& family_for(Device& device, ElementType type) {
  auto& chosen = state_of<GrowingMap<ElementType, TriedOnce<const Family*>>>(device)[type];
  return *chosen.get([&] { return &working_family(device, type); });
}

const Family& family_for(Device& device, ElementType type, Shape typical) {
  const Family& family = family_for(device, type);
  return family.suits(typical) || !settings().kernels.empty() ? family : portable_family;
}

void build_any_shape_kernel(Device& device, const Variant& like) {
  any_shape_candidate(device, family_for(device, like.type, like.shape), like).works();
}

const BatchKernel* launch_best_kernel(Stream& stream, Products& products) {
  Device& device = stream.device();
  const Family& family = family_for(device, products.type, products.typical);
  Variant variant = own_variant_of(products);
  variant.one_sum_per_c = products.reproducible;
  const Specializing choice = specializing_for(products);
  if (choice == Specializing::no)
    return launch_first_that_works(any_shape_candidate(device, family, variant), stream, products);
  BatchCandidate& own = candidate_for(device, family, variant);
  if (choice == Specializing::at_once || own.is_at_hand()) return launch_first_that_works(own, stream, products);
  const BatchKernel* kernel = launch_first_that_works(own.fallback(), stream, products);
  own.note_missed(share_of_own_kernels_price(device.hardware(), products));
  return kernel;
}

}  // namespace clstream::core
