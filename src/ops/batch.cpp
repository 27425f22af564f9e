// Decides between a shape's own kernel and the any-shape one.
#include "ops/batch.hpp"

#include "ops/choice.hpp"
#include "ops/proof.hpp"
#include "ops/tuning.hpp"
#include "runtime/log.hpp"
#include "runtime/program.hpp"
#include "runtime/statistics.hpp"

namespace clstream {
namespace {

// Compiling takes up to a second, and a run may meet hundreds of shapes, so a shape has to earn its own kernel.
constexpr double products_that_earn_a_kernel = 1e4;
constexpr double flops_that_earn_a_kernel = 1e9;

struct Slot {
  Once<std::optional<Plan>> plan;  // empty if a fixed-shape kernel failed its build or its self-test
  Once<bool> cached;
  std::atomic<int64_t> products_seen = 0;
};

Slot& slot_of(Device& device, const Variant& variant) { return state_of<Slots<Variant, Slot>>(device)[variant]; }

Plan make_plan(Device& device, const Variant& variant) {
  const Family& family = family_for(device, variant.type);
  return proven_plan(device, family, variant, tiling_for(device, family, variant));
}

bool has_earned_a_kernel(Device& device, const Variant& variant, Slot& slot, int count) {
  if (slot.plan.ready() || settings().specialize == "always") return true;
  const auto products = static_cast<double>(slot.products_seen += count);
  if (products >= products_that_earn_a_kernel) return true;
  if (products * variant.type.flops(variant.shape) >= flops_that_earn_a_kernel) return true;
  return slot.cached.get([&] {
    const Family& family = family_for(device, variant.type);
    return is_cached(device, family.source(device, variant, tiling_for(device, family, variant)));
  });
}

std::optional<Plan> try_to_specialize(Device& device, const Variant& variant) {
  try {
    return make_plan(device, variant);
  } catch (const Failure& failure) {
    if (failure.status() != CLSTREAM_BUILD_FAILED || settings().specialize == "always") throw;
    say("the slower any-shape kernel serves {}, because {}", variant.shape.name(), failure.what());
    return std::nullopt;
  }
}

const Plan* fixed_shape_plan(Device& device, const Job& job) {
  if (!job.is_pure() || settings().specialize == "never") return nullptr;
  const Variant variant{job.type, true, job.largest, job.every_b_is_transposed()};
  Slot& slot = slot_of(device, variant);
  if (!has_earned_a_kernel(device, variant, slot, job.count())) return nullptr;
  const auto& plan = slot.plan.get([&] { return try_to_specialize(device, variant); });
  return plan ? &*plan : nullptr;
}

const Plan& any_shape_plan(Device& device, const Job& job) {
  const Variant variant{job.type, false, family_for(device, job.type).size_class(job.largest),
                        job.every_b_is_transposed()};
  return *slot_of(device, variant).plan.get([&] { return make_plan(device, variant); });
}

void add_to_summary(const Job& job, const Records& given, const Plan& plan) {
  double flops = job.is_pure() ? job.flops() : 0;
  for (int64_t i = 0; !job.is_pure() && i < job.count(); ++i) {
    const int* record = given.host + i * given.stride;
    flops += job.type.flops({record[0], record[1], record[2]});
  }
  note_work(job.name(), fmt::format("{} {}", plan.family->name(), plan.variant.fixed_shape ? "fixed" : "any-shape"),
            job.count(), flops);
}

}  // namespace

void multiply(Stream& stream, const Batch& batch) {
  require_count(batch.records.count);
  if (batch.records.count == 0) return;
  const auto claim = stream.workspace().claim();
  Job job = prepare(stream, batch);
  const Plan* own = fixed_shape_plan(stream.device(), job);
  const Plan& plan = own != nullptr ? *own : any_shape_plan(stream.device(), job);
  // Before the launch, so that nothing can fail once C is changing.
  if (wants(Detail::summary)) add_to_summary(job, batch.records, plan);
  plan.run(stream, job);
}

}  // namespace clstream
