#include "batch/plan.hpp"

#include "base/log.hpp"
#include "batch/payoff.hpp"
#include "batch/self_test.hpp"
#include "batch/tuning.hpp"
#include "programs/background.hpp"
#include "programs/program.hpp"
#include "runtime/compiler_use.hpp"

namespace clstream::core {
namespace {

[[noreturn]] void refuse_setting(const Device& device, std::string_view reason) {
  fail(CLSTREAM_INVALID_SETTING, "CLSTREAM_KERNELS={} does not work on {}: {}", settings().kernels,
       device.hardware().name, reason);
}

void announce_portable(const Device& device, const Family& instead_of, const Failure& failure) {
  say("using the portable kernels on {}, because those of the family {} failed: {}", device.hardware().name,
      instead_of.name, failure.what());
}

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

// Other libraries take the family's name to mean that its matrix instruction works, so that is tested at once.
const Family& working_family(Device& device, ElementType type) {
  require_support(device, type);
  const Family& family = best_family(device, type);
  if (family.instruction == MatrixInstruction::none) return family;
  const auto failure = kernel_failure_in([&] { test_family(device, family, type); });
  if (!failure) return family;
  if (!settings().kernels.empty()) refuse_setting(device, failure->what());
  announce_portable(device, family, *failure);
  return portable_family;
}

// A link in a chain of kernels. It remembers why its own cannot serve, so that no failure is paid for twice.
class Plan {
public:
  Plan(Device& device, const Family& family, const Variant& variant)
      : device_(device), family_(family), variant_(variant) {}

  static Plan& of(Device& device, const Family& family, const Variant& variant) {
    using Plans = GrowingMap<std::pair<const Family*, Variant>, Plan>;
    return state_of<Plans>(device).get({&family, variant}, device, family, variant);
  }
  static Plan& for_any_shape(Device& device, const Family& family, Variant like) {
    like.fixed_shape = false;
    like.shape = family.size_class(like.shape);
    return of(device, family, like);
  }

  // Null if it has failed. It may compile.
  const BatchKernel* kernel() {
    if (failure_.ready()) return nullptr;
    const auto& kernel = kernel_.get([&] {
      std::optional<BatchKernel> tested;
      survives([&] { tested = tested_kernel(device_, own_family(), variant_, tiling()); });
      return tested;
    });
    return kernel ? &*kernel : nullptr;
  }

  // Whether kernel() would return without a compile.
  bool is_at_hand() {
    return kernel_.ready() ||
           is_cached_.get([&] { return is_cached(device_, source_of(device_, own_family(), variant_, tiling())); });
  }

  // The batch that completes the kernel's price has it built.
  void note_missed(const Job& job) {
    const double share = share_of_own_kernels_price(device_.hardware(), job);
    const double before = paid_.fetch_add(share);
    if (before < 1 && before + share >= 1) in_background([this] { kernel(); });
  }

  // Gives up for good if `work` shows that the kernel cannot serve.
  bool survives(const auto& work) {
    const auto failure = kernel_failure_in(work);
    if (failure) failure_.get([&] { return announced(*failure); });
    return !failure;
  }

  // At the chain's end, throws what this link has failed with.
  Plan& next() {
    if (is_last()) throw Failure(failure_.value());
    return for_any_shape(device_, variant_.fixed_shape ? family_ : portable_family, variant_);
  }

private:
  [[nodiscard]] const Family& own_family() const { return family_of_kernel(device_, family_, variant_); }
  [[nodiscard]] Tiling tiling() const { return tiling_for(device_, own_family(), variant_); }

  // Nothing stands in for what a setting forces.
  [[nodiscard]] bool is_last() const {
    if (variant_.fixed_shape) return settings().specialize == "always";
    return &family_ == &portable_family || !settings().kernels.empty();
  }

  // A kernel whose test was cut short by an exit has no fault to tell of.
  [[nodiscard]] Failure announced(const Failure& failure) const {
    if (is_last() || is_compiler_closed()) return failure;
    if (variant_.fixed_shape)
      say("the slower any-shape kernel serves {}, because {}", variant_.shape.name(), failure.what());
    if (!variant_.fixed_shape) announce_portable(device_, family_, failure);
    return failure;
  }

  Device& device_;
  const Family& family_;
  Variant variant_;
  Once<std::optional<BatchKernel>> kernel_;
  Once<Failure> failure_;
  Once<bool> is_cached_;
  std::atomic<double> paid_ = 0;
};

enum class Specializing { no, once_it_pays, at_once };

Specializing specializing_for(const Job& job) {
  if (!job.is_pure() || settings().specialize == "never" || !can_be_tested(job.largest)) return Specializing::no;
  if (settings().specialize == "always") return Specializing::at_once;
  if (!job.reproducible) return Specializing::once_it_pays;
  // The two kernels may round differently, so the choice must follow from this batch alone.
  return is_large(job) ? Specializing::at_once : Specializing::no;
}

const BatchKernel* launch_first_that_works(Plan* plan, Stream& stream, Job& job) {
  const BatchKernel* kernel = nullptr;
  while ((kernel = plan->kernel()) == nullptr) plan = &plan->next();
  return plan->survives([&] { kernel->launch(stream, job); }) ? kernel : nullptr;
}

}  // namespace

const Family& family_for(Device& device, ElementType type) {
  auto& chosen = state_of<GrowingMap<ElementType, TriedOnce<const Family*>>>(device)[type];
  return *chosen.get([&] { return &working_family(device, type); });
}

const Family& family_for(Device& device, ElementType type, Shape typical) {
  const Family& family = family_for(device, type);
  return family.suits(typical) || !settings().kernels.empty() ? family : portable_family;
}

void build_any_shape_kernel(Device& device, const Variant& like) {
  Plan::for_any_shape(device, family_for(device, like.type, like.shape), like).kernel();
}

const BatchKernel* launch_by_plan(Stream& stream, Job& job) {
  Device& device = stream.device();
  const Family& family = family_for(device, job.type, job.typical);
  Variant variant = own_variant_of(job);
  variant.one_sum_per_c = job.reproducible;
  const Specializing choice = specializing_for(job);
  if (choice == Specializing::no)
    return launch_first_that_works(&Plan::for_any_shape(device, family, variant), stream, job);
  Plan& own = Plan::of(device, family, variant);
  if (choice == Specializing::at_once || own.is_at_hand()) return launch_first_that_works(&own, stream, job);
  const BatchKernel* kernel = launch_first_that_works(&own.next(), stream, job);
  own.note_missed(job);  // only now, since drivers compile one program at a time
  return kernel;
}

}  // namespace clstream::core
