#include "ops/gemm/kernels.hpp"

#include "ops/batch/choice.hpp"
#include "ops/gemm/self_test.hpp"
#include "programs/candidate.hpp"
#include "programs/self_test.hpp"

namespace clstream::core::gemm {
namespace {

bool has_tensor_cores(const Family& family) {
  return family.instruction == MatrixInstruction::m8n8k4 || family.instruction == MatrixInstruction::m16n8k4;
}

Tiling tiling_for(const Hardware& hardware, const Family& family, ElementType type) {
  if (has_tensor_cores(family))
    return {.part_m = 32, .part_n = 32, .teams_m = 4, .teams_n = 4, .lanes = 32, .stages = 3, .depth = 4096};
  if (family.instruction == MatrixInstruction::mfma)
    return {.part_m = 64, .part_n = 32, .teams_m = 2, .teams_n = 2, .lanes = 64, .stages = 2, .depth = 4096};
  if (&family == &cpu_family) {
    const int rows = type.is_double() ? 8 : 16;
    return {.part_m = rows,
            .part_n = 4,
            .teams_m = 1,
            .teams_n = 1,
            .lanes = 1,
            .stages = 1,
            .tile_m = rows,
            .tile_n = 4,
            .depth = 512};
  }
  // Intel's compiler keeps a larger tile in memory.
  const int rows = type.is_double() || hardware.vendor.starts_with("Intel") ? 4 : 8;
  return {.part_m = 8 * rows,
          .part_n = 64,
          .teams_m = 2,
          .teams_n = 2,
          .lanes = 64,
          .stages = 1,
          .tile_m = rows,
          .tile_n = 8,
          .depth = 2048};
}

Source tile_source(const Family& family, const Tiling& tiling) {
  constexpr const char* file = "gemm/gemm.cl";
  if (has_tensor_cores(family)) {
    return Source::embedded(file, std::array{"matrix_instructions.h", "tile_mma.h"})
        .define("PAIRED_TILES", family.instruction == MatrixInstruction::m16n8k4);
  }
  if (family.instruction == MatrixInstruction::mfma) {
    return Source::embedded(file, std::array{"mfma_instruction.h", "tile_mfma.h"})
        .define("TILES_M", tiling.part_m / 16)
        .define("TILES_N", tiling.part_n / 16);
  }
  return Source::embedded(file, std::array{"tile_plain.h"})
      .define("TILE_M", tiling.tile_m)
      .define("TILE_N", tiling.tile_n);
}

Source source_for(const Family& family, const Tiling& tiling, ElementType type) {
  Source source = tile_source(family, tiling);
  source.define("REAL", real_name(type.precision))
      .define("COMPONENTS", type.components)
      .define("STAGES", tiling.stages);
  source.define("PART_M", tiling.part_m).define("PART_N", tiling.part_n);
  return source.define("TEAMS_M", tiling.teams_m).define("TEAMS_N", tiling.teams_n);
}

Kernels tested_kernels(Device& device, ElementType type, const Family& family) {
  const Tiling tiling = tiling_for(device.hardware(), family, type);
  const Source source = source_for(family, tiling, type);
  const auto kernel = [&](const char* name) -> Kernel& { return Kernel::get(device, source, name); };
  const Kernels kernels{tiling, kernel("pack_a"), kernel("pack_b"), kernel("multiply"), kernel("add_slabs")};
  require_self_test(device, source, [&](Stream& stream) { return multiply_rightly(kernels, type, stream); });
  return kernels;
}

Candidate<Kernels>& candidate_for(Device& device, ElementType type, const Family& family) {
  return Candidate<Kernels>::of(device, std::pair(type, &family), [&] {
    Candidate<Kernels>::Recipe recipe{[=, &device, &family] { return tested_kernels(device, type, family); }};
    if (&family == &portable_family) return recipe;
    recipe.fallback = [=, &device]() -> Candidate<Kernels>& { return candidate_for(device, type, portable_family); };
    recipe.warning = "trying the GEMM's portable kernels, which are slower:";
    return recipe;
  });
}

}  // namespace

Source likely_source(const Device& device, ElementType type) {
  const Family& family = best_family(device, {type.precision, 1});
  return source_for(family, tiling_for(device.hardware(), family, type), type);
}

// The batch engine's family for real numbers says whether matrix instructions work here, and follows CLSTREAM_KERNELS.
const Kernels& kernels_for(Device& device, ElementType type) {
  return candidate_for(device, type, family_for(device, {type.precision, 1})).first_working().kernels();
}

}  // namespace clstream::core::gemm
