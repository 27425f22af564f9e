#include "batch/batch.hpp"

#include "base/log.hpp"
#include "batch/plan.hpp"
#include "runtime/summary.hpp"

namespace clstream::core {
namespace {

void add_to_summary(const Job& job, const Records& given, const BatchKernel& kernel) try {
  if (!wants(Detail::summary)) return;
  double flops = job.is_pure() ? job.flops() : 0;
  for (int64_t i = 0; !job.is_pure() && i < job.count(); ++i) {
    const int* record = given.host + i * given.stride;
    flops += job.type.flops({record[0], record[1], record[2]});
  }
  note_work(job.name(), fmt::format("{} {}", kernel.family->name, kernel.variant.fixed_shape ? "fixed" : "any-shape"),
            job.count(), flops);
} catch (const std::bad_alloc&) {
  return;  // C is changing by now, which a failure would deny
}

}  // namespace

void multiply(Stream& stream, const Batch& batch) {
  require_count(batch.records.count);
  while (batch.records.count > 0) {
    Job job = prepare(stream, batch);
    if (const BatchKernel* kernel = launch_by_plan(stream, job)) return add_to_summary(job, batch.records, *kernel);
  }
}

}  // namespace clstream::core
