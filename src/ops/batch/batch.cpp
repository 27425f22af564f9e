#include "ops/batch/batch.hpp"

#include "base/log.hpp"
#include "ops/batch/choice.hpp"
#include "runtime/summary.hpp"

namespace clstream::core {
namespace {

void add_to_summary(const Products& products, const Records& given, const BatchKernel& kernel) try {
  if (!wants(Detail::summary)) return;
  double flops = products.is_pure() ? products.flops() : 0;
  for (int64_t i = 0; !products.is_pure() && i < products.count(); ++i) {
    const int* record = given.host + i * given.stride;
    flops += products.type.flops(Shape{record[0], record[1], record[2]});
  }
  note_work(products.name(),
            fmt::format("{} {}", kernel.family->name, kernel.variant.fixed_shape ? "fixed" : "any-shape"),
            products.count(), flops);
} catch (const std::bad_alloc&) {
  return;  // C is changing by now, which a failure would deny
}

}  // namespace

void multiply(Stream& stream, const Batch& batch) {
  require_count(batch.records.count);
  while (batch.records.count > 0) {
    Products products = prepare(stream, batch);
    if (const BatchKernel* kernel = launch_best_kernel(stream, products))
      return add_to_summary(products, batch.records, *kernel);
  }
}

}  // namespace clstream::core
