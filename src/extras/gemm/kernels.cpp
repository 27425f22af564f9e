#include "gemm/kernels.hpp"

#include "gemm/kernel_files.hpp"
#include "gemm/self_test.hpp"
#include "tested_kernels.hpp"

namespace clstream::extras {
namespace {

GemmTiling tiling_for(const clstream_device_info& device, std::string_view family, clstream_type type) {
  if (family.starts_with("mma"))
    return {.part_m = 32, .part_n = 32, .teams_m = 4, .teams_n = 4, .lanes = 32, .stages = 3, .depth = 4096};
  if (family == "mfma")
    return {.part_m = 64, .part_n = 32, .teams_m = 2, .teams_n = 2, .lanes = 64, .stages = 2, .depth = 4096};
  if (family == "cpu") {
    const int rows = is_double(type) ? 8 : 16;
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
  const int rows = is_double(type) || std::string_view(device.vendor).starts_with("Intel") ? 4 : 8;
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

Program program_for(clstream_device* device, clstream_type type, std::string_view family, const GemmTiling& tiling) {
  BuildOptions options{.defines = {is_double(type) ? "REAL=double" : "REAL=float"}, .device = device};
  const auto define = [&](const char* name, int value) {
    options.defines.push_back(fmt::format("{}={}", name, value));
  };
  define("COMPONENTS", components_of(type));
  define("PART_M", tiling.part_m);
  define("PART_N", tiling.part_n);
  define("TEAMS_M", tiling.teams_m);
  define("TEAMS_N", tiling.teams_n);
  define("STAGES", tiling.stages);
  using namespace kernel_files;
  if (family.starts_with("mma")) {
    define("PAIRED_TILES", family == "mma");
    return program_of({common_h, matrix_instructions_h, tile_mma_h, gemm_cl}, options);
  }
  if (family == "mfma") {
    define("TILES_M", tiling.part_m / 16);
    define("TILES_N", tiling.part_n / 16);
    return program_of({common_h, mfma_instruction_h, tile_mfma_h, gemm_cl}, options);
  }
  define("TILE_M", tiling.tile_m);
  define("TILE_N", tiling.tile_n);
  return program_of({common_h, tile_plain_h, gemm_cl}, options);
}

GemmKernels tested_kernels(clstream_device* device, clstream_type type, std::string_view family) {
  const GemmTiling tiling = tiling_for(device_info(device), family, type);
  const Program program = program_for(device, type, family, tiling);
  const GemmKernels kernels{tiling, program.kernel("pack_a"), program.kernel("pack_b"), program.kernel("multiply"),
                            program.kernel("add_slabs")};
  test_kernels(device, type, kernels);
  return kernels;
}

GemmKernels working_kernels(clstream_device* device, clstream_type type) {
  // The family for real numbers says whether tensor cores work here, and follows CLSTREAM_KERNELS.
  const std::string_view family =
      detail::made_by<const char*>(clstream_batch_family, device, is_double(type) ? CLSTREAM_DOUBLE : CLSTREAM_FLOAT);
  try {
    return tested_kernels(device, type, family);
  } catch (const Error& error) {
    if (error.status() != CLSTREAM_BUILD_FAILED || family == "portable") throw;
    std::fprintf(stderr, "clstream: trying the GEMM's portable kernels, which are slower: %s\n", error.what());
  }
  return tested_kernels(device, type, "portable");
}

}  // namespace

const GemmKernels& gemm_kernels(clstream_device* device, clstream_type type) {
  return TestedKernels<clstream_type, GemmKernels>::get(device, type, [&] { return working_kernels(device, type); });
}

}  // namespace clstream::extras
