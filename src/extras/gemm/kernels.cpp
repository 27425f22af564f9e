#include "gemm/kernels.hpp"

#include <map>
#include <mutex>

namespace clstream::extras {

// The kernel files, which the build compiles into the library.
extern const char* const mma_source;
extern const char* const plain_source;

namespace {

GemmTiling tiling_for(std::string_view family, clstream_type type) {
  if (family.starts_with("mma"))
    return {.part_m = 32, .part_n = 32, .teams_m = 4, .teams_n = 4, .lanes = 32, .stages = 3, .depth = 4096};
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
  const int rows = is_double(type) ? 4 : 8;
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

GemmKernels build_kernels(clstream_device* device, clstream_type type) {
  // The family for real numbers says whether tensor cores work here, and follows CLSTREAM_KERNELS.
  const std::string_view family =
      detail::made_by<const char*>(clstream_batch_family, device, is_double(type) ? CLSTREAM_DOUBLE : CLSTREAM_FLOAT);
  const GemmTiling tiling = tiling_for(family, type);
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
  if (tiling.tile_m == 0) {
    define("PAIRED_TILES", family == "mma");
  } else {
    define("TILE_M", tiling.tile_m);
    define("TILE_N", tiling.tile_n);
  }
  const auto program = Program::from_source(tiling.tile_m == 0 ? mma_source : plain_source, options);
  return {tiling, program.kernel("pack_a"), program.kernel("pack_b"), program.kernel("multiply"),
          program.kernel("add_slabs")};
}

}  // namespace

const GemmKernels& gemm_kernels(clstream_device* device, clstream_type type) {
  static auto* const built = new std::map<std::pair<clstream_device*, clstream_type>, GemmKernels>;
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  if (const auto found = built->find({device, type}); found != built->end()) return found->second;
  lock.unlock();  // the core builds a program once, however many threads ask
  const GemmKernels kernels = build_kernels(device, type);
  lock.lock();
  return built->try_emplace({device, type}, kernels).first->second;
}

}  // namespace clstream::extras
