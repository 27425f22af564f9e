// The rule and the launch of kernels/batch/mma.cl.
#include <algorithm>

#include "ops/batch/families/launch.hpp"

namespace clstream::core {
namespace mma {

constexpr std::array headers{"batch.h", "matrix_instructions.h", "mma_sums.h", "mma_tile.h"};
constexpr int warp_items = 32;
constexpr int tile_size = 8;

// The part of C that one warp holds: a whole block of 40 x 40, or else at most 16 tiles, which take 64 registers.
Tiling part_for(Shape shape) {
  const int tiles_m = parts_in(shape.m, tile_size);
  const int tiles_n = parts_in(shape.n, tile_size);
  if (tiles_m <= 5 && tiles_n <= 5) return {.tile_m = tiles_m, .tile_n = tiles_n};
  const int tile_m = tiles_m <= 6 ? tiles_m : even_part(tiles_m, 4);
  return {.tile_m = tile_m, .tile_n = even_part(tiles_n, std::min(16 / tile_m, 8))};
}

Shape size_class(Shape largest) {
  const int side = std::max(largest.m, largest.n);
  if (side <= 16) return {16, 16, 8};
  return side <= 32 ? Shape{16, 32, 8} : Shape{32, 32, 8};
}

Tiling real_rule(const Variant& variant) {
  const Shape shape = variant.shape;
  Tiling tiling = part_for(shape);
  const int tiles = tiling.tile_m * tiling.tile_n;
  const int64_t parts =
      int64_t{parts_in(shape.m, tile_size * tiling.tile_m)} * parts_in(shape.n, tile_size * tiling.tile_n);
  const bool small = tiles <= 4 && shape.m * shape.n < 256;
  if (parts > 1 || !variant.fixed_shape) {
    // A group holds the parts of one product, which share its blocks in the cache.
    // Where they are few, it has room for the next products too.
    const bool few_parts = variant.fixed_shape && parts < 4;
    tiling.warps = few_parts ? 8 : 4;
    if (parts > 12) tiling.warps = 16;
    tiling.run = few_parts ? 32 : 8;
  } else {
    // A large group holds neighbouring products, which share blocks of A.
    tiling.warps = small || tiles > 12 ? 8 : 16;
    tiling.run = small ? 8 : tiles > 12 ? 32 : 16;
  }
  if (tiling.tile_m > 5) tiling.warps = std::min(tiling.warps, 8);  // their strips must fit in local memory
  // Loading deeply takes registers. Small blocks would rather have more warps in flight, and a large group of large
  // parts has none to spare.
  const bool short_of_registers = small ? tiles > 1 : tiles > 12 && tiling.warps == 16;
  tiling.depth = std::min(parts_in(shape.k, 4), short_of_registers ? 2 : 4);
  // Nor has the largest any-shape kernel, if it must tell the layouts of B apart.
  if (!variant.fixed_shape && !variant.b_transposed && tiles > 12) tiling.depth = 1;
  return tiling;
}

// A pair of tiles holds 8 complex rows.
Tiling complex_rule(const Variant& variant) {
  const Shape shape = variant.shape;
  const int pairs = even_part(parts_in(shape.m, tile_size), variant.fixed_shape ? 4 : 2);
  const int tiles_n = parts_in(shape.n, tile_size);
  const int tile_n = even_part(tiles_n, pairs == 4 && tiles_n <= 4 ? 2 : 4);
  const bool one_part = variant.fixed_shape && shape.m <= tile_size * pairs && tile_n == tiles_n;
  const int run = one_part && pairs * tile_n > 2 ? 32 : 8;
  return {.tile_m = 2 * pairs, .tile_n = tile_n, .depth = shape.k <= 8 ? 1 : 2, .run = run, .warps = 4};
}

Tiling rule(const Hardware& /*hardware*/, const Variant& variant) {
  return variant.type.components == 1 ? real_rule(variant) : complex_rule(variant);
}

constexpr std::array knobs{
    Knob{"run", &Tiling::run, 1, 32},      Knob{"warps", &Tiling::warps, 1, 32, "WARPS"},
    Knob{"depth", &Tiling::depth, 1, 8},   Knob{"tile_m", &Tiling::tile_m, 1, 8},
    Knob{"tile_n", &Tiling::tile_n, 1, 8},
};

const char* objection_to(const Hardware& hardware, const Variant& variant, const Tiling& tiling) {
  if (tiling.tile_m % variant.type.components != 0) return "tile_m must be even for complex numbers";
  const size_t strip_bytes = sizeof(double) * tile_size * tile_size * tiling.tile_m;
  if (tiling.warps * strip_bytes > hardware.local_memory_bytes) return "warps x tile_m needs too much local memory";
  if (tiling.tile_m * tiling.tile_n > 32) return "tile_m x tile_n exceeds 32";
  return nullptr;
}

void launch(Kernel& kernel, Scratch& scratch, const Products& products, const Variant& variant, const Tiling& tiling) {
  Teams warps{tile_size * tiling.tile_m / variant.type.components, tile_size * tiling.tile_n, warp_items, tiling.warps};
  // Their registers leave room for only half as many.
  if (variant.fixed_shape && tiling.tile_m * tiling.tile_n > 12) warps.resident /= 2;
  launch_in_teams(kernel, scratch.stream(), products, warps, tiling.run);
}

// Only data-centre chips (8.0, 9.0, 10.0) have FP64 tensor cores, but the others run the instructions too.
template <int least_sm>
constexpr Family family(const char* name, const char* requirement, MatrixInstruction instruction,
                        const Family* specialist = nullptr) {
  return {
      .name = name,
      .file = "batch/mma.cl",
      .headers = headers,
      .requirement = requirement,
      .runs_on = [](const Hardware& hardware) { return hardware.nvidia_sm >= least_sm; },
      .serves = [](ElementType type) { return type.precision == Precision::fp64; },
      .specialist = specialist,
      .instruction = instruction,
      .size_class = size_class,
      .rule = rule,
      .knobs = knobs,
      .objection_to = objection_to,
      .launch = launch,
  };
}

}  // namespace mma

extern constexpr Family mma_sm80_family =
    mma::family<80>("mma-sm80", "NVIDIA's sm_80 or later", MatrixInstruction::m8n8k4);
extern constexpr Family mma_family =
    mma::family<90>("mma", "NVIDIA's sm_90 or later", MatrixInstruction::m16n8k4, &mma_large_family);

}  // namespace clstream::core
