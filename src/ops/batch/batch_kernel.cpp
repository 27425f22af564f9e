#include "ops/batch/batch_kernel.hpp"

#include "ops/batch/fence.hpp"
#include "ops/batch/grouping.hpp"
#include "programs/atomics.hpp"

namespace clstream::core {

Source source_of(Device& device, const Family& family, const Variant& variant, const Tiling& tiling) {
  Source source = Source::embedded(family.file, family.headers);
  source.define("REAL", real_name(variant.type.precision)).define("COMPONENTS", variant.type.components);
  if (variant.fixed_shape)
    source.define("M", variant.shape.m).define("N", variant.shape.n).define("K", variant.shape.k);
  source.define("B_TRANSPOSED", variant.b_transposed);
  if (variant.one_sum_per_c && family.adds_atomically) source.define("ONE_SUM_PER_C", 1);
  source.define("TILE_M", tiling.tile_m).define("TILE_N", tiling.tile_n).define("DEPTH", tiling.depth);
  for (const Knob& knob : family.knobs) {
    if (knob.macro != nullptr) source.define(knob.macro, tiling.*knob.field);
  }
  if (family.instruction == MatrixInstruction::m8n8k4 || family.instruction == MatrixInstruction::m16n8k4)
    source.define("PAIRED_TILES", family.instruction == MatrixInstruction::m16n8k4);
  if (device.hardware().intel) source.define("INTEL_DRIVER", 1);
  if (family.adds_atomically) use_atomics(source, device, variant.type.precision);
  return source;
}

BatchKernel::BatchKernel(Device& device, const Family& family, const Variant& variant, const Tiling& tiling)
    : family(&family),
      variant(variant),
      tiling(tiling),
      kernel(&Kernel::get(device, source_of(device, family, variant, tiling), "multiply_batch")) {}

namespace {

const Grouper* grouper_for(const BatchKernel& kernel, Stream& stream, const Products& products) {
  if (!kernel.family->adds_atomically) return nullptr;
  return kernel.variant.one_sum_per_c ? &Grouper::stable(stream.device()) : Grouper::if_worthwhile(stream, products);
}

}  // namespace

// Like a failed build, a refused launch counts only the second time.
void BatchKernel::launch(Stream& stream, Products& products) const {
  const Grouper* grouper = grouper_for(*this, stream, products);
  const Fence* fence = products.needs_fence() ? &Fence::of(stream.device()) : nullptr;
  Scratch scratch(stream);
  if (products.staged) {
    products.records = Array(scratch.room(products.layout.bytes(), uploaded_records));
    products.staged->upload(products.records.region, products.layout.bytes());
    products.staged.reset();
  }
  if (fence != nullptr) fence->confine(scratch, products);
  if (grouper != nullptr) grouper->group(scratch, products);
  for (int attempt = 1;; ++attempt) {
    try {
      return family->launch(*kernel, scratch, products, variant, tiling);
    } catch (const Failure& failure) {
      if (failure.status() != CLSTREAM_DRIVER_ERROR) throw;
      stream.device().require_no_crash();
      if (attempt == 2) fail(CLSTREAM_BUILD_FAILED, "{} for {}: {}", family->file, products.name(), failure.what());
    }
  }
}

}  // namespace clstream::core
