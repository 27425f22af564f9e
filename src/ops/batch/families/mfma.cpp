// The rule and the launch of kernels/batch/mfma.cl. The rule follows the compiler's count of registers, not a timing.
#include <algorithm>

#include "ops/batch/families/launch.hpp"

namespace clstream::core {
namespace mfma {

constexpr std::array headers{"batch.h", "group_run.h", "mfma_instruction.h"};
constexpr int wave_items = 64;
constexpr int tile_size = 16;

// A list, because the compiler of gfx908 accepts the builtin and then aborts the process.
bool runs_on(const Hardware& hardware) {
  return is_amd_target_among(hardware.name, {"gfx90a", "gfx940", "gfx941", "gfx942", "gfx950"});
}

// Matrix cores have twice the peak of the vector units, and the portable kernels stay well below the latter.
bool suits(Shape shape) {
  const auto filled = [](int size, int unit) { return 1.0 * size / unit / parts_in(size, unit); };
  return filled(shape.m, tile_size) * filled(shape.n, tile_size) * filled(shape.k, 4) >= 0.4;
}

Shape size_class(Shape largest) { return std::max(largest.m, largest.n) <= 16 ? Shape{16, 16, 8} : Shape{32, 32, 8}; }

// A tile takes 8 registers, and each step of the two slices 4 for a line of tiles. 128 allow four waves to a SIMD.
Tiling rule(const Hardware& /*hardware*/, const Variant& variant) {
  const Shape shape = variant.shape;
  Tiling tiling{.tile_m = even_part(parts_in(shape.m, tile_size), 2),
                .tile_n = even_part(parts_in(shape.n, tile_size), 2),
                .run = 8};
  tiling.depth = even_part(parts_in(shape.k, 4), 8 / (tiling.tile_m + tiling.tile_n));
  return tiling;
}

constexpr std::array knobs{
    Knob{"run", &Tiling::run, 1, 64},
    Knob{"depth", &Tiling::depth, 1, 8},
    Knob{"tile_m", &Tiling::tile_m, 1, 4, "TILES_M"},
    Knob{"tile_n", &Tiling::tile_n, 1, 4, "TILES_N"},
};

void launch(Kernel& kernel, Scratch& scratch, const Products& products, const Variant& /*variant*/,
            const Tiling& tiling) {
  launch_in_teams(kernel, scratch.stream(), products,
                  {tile_size * tiling.tile_m, tile_size * tiling.tile_n, wave_items}, tiling.run);
}

}  // namespace mfma

extern constexpr Family mfma_family{
    .name = "mfma",
    .file = "batch/mfma.cl",
    .headers = mfma::headers,
    .requirement = "AMD's gfx90a, gfx942 or gfx950",
    .runs_on = mfma::runs_on,
    .has_stand_in = true,
    .serves = [](ElementType type) { return type == ElementType{}; },
    .suits = mfma::suits,
    .instruction = MatrixInstruction::mfma,
    .size_class = mfma::size_class,
    .rule = mfma::rule,
    .knobs = mfma::knobs,
    .objection_to = [](const Hardware&, const Variant&, const Tiling&) -> const char* { return nullptr; },
    .launch = mfma::launch,
};

}  // namespace clstream::core
