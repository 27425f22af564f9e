// The rule and the launch of kernels/batch/mma_large.cl.
#include <algorithm>

#include "ops/batch/families/launch.hpp"

namespace clstream::core {
namespace mma_large {

constexpr std::array headers{"batch.h", "matrix_instructions.h", "mma_sums.h", "group_run.h"};
constexpr int warp_items = 32;
constexpr int tile_size = 8;

// With fewer columns, the warps of the mma family share their A in the cache and are as fast.
bool suits(Shape shape) { return shape.n > 40 && shape.m > tile_size; }

// The instruction takes tiles in pairs, one above the other. Warps get equal parts, so that none waits for another.
Tiling part_for(int pairs, int tiles_n) {
  if (pairs <= 3) {
    const int tile_n = std::max(pairs, 2);
    return {.tile_m = 2 * pairs, .tile_n = tile_n, .items_n = even_part(parts_in(tiles_n, tile_n), 8)};
  }
  const int narrow = even_part(tiles_n, 8);
  if (pairs == 4 && narrow % 2 == 0) return {.tile_m = 4, .tile_n = narrow / 2, .items_m = 2, .items_n = 2};
  if (pairs <= 5) return {.tile_m = 2, .tile_n = even_part(tiles_n, 10), .items_m = pairs};
  return {.tile_m = 4, .tile_n = narrow, .items_m = parts_in(pairs, 2)};
}

Tiling rule(const Hardware& /*hardware*/, const Variant& variant) {
  const Shape shape = variant.shape;
  Tiling tiling = part_for(even_part(parts_in(shape.m, 2 * tile_size), 8), parts_in(shape.n, tile_size));
  tiling.depth = 2;
  tiling.run = 8;
  return tiling;
}

constexpr std::array knobs{
    Knob{"run", &Tiling::run, 1, 64},
    Knob{"depth", &Tiling::depth, 1, 8},
    Knob{"stages", &Tiling::stages, 2, 4, "STAGES"},
    Knob{"tile_m", &Tiling::tile_m, 1, 8},
    Knob{"tile_n", &Tiling::tile_n, 1, 10},
    Knob{"warps_m", &Tiling::items_m, 1, 8, "WARPS_M"},
    Knob{"warps_n", &Tiling::items_n, 1, 8, "WARPS_N"},
};

Teams groups_of(const Tiling& tiling) {
  return {.part_m = tile_size * tiling.tile_m * tiling.items_m,
          .part_n = tile_size * tiling.tile_n * tiling.items_n,
          .items = warp_items * tiling.items_m * tiling.items_n,
          .resident = 8};
}

const char* objection_to(const Hardware& hardware, const Variant& /*variant*/, const Tiling& tiling) {
  if (tiling.tile_m * tiling.tile_n > 32) return "tile_m x tile_n exceeds 32";
  const Teams groups = groups_of(tiling);
  if (groups.items > 16 * warp_items) return "warps_m x warps_n exceeds 16";
  constexpr int padding = 4;
  const size_t slices = tiling.stages * 4 * tiling.depth * (groups.part_m + groups.part_n + 2 * padding);
  const size_t strips = tile_size * groups.part_m * tiling.items_n;
  return sizeof(double) * std::max(slices, strips) > hardware.local_memory_bytes ? "it needs too much local memory"
                                                                                 : nullptr;
}

void launch(Kernel& kernel, Scratch& scratch, const Products& products, const Variant& /*variant*/,
            const Tiling& tiling) {
  launch_in_teams(kernel, scratch.stream(), products, groups_of(tiling), tiling.run);
}

}  // namespace mma_large

constexpr Family mma_large_family{
    .name = "mma-large",
    .file = "batch/mma_large.cl",
    .headers = mma_large::headers,
    .serves = [](ElementType type) { return type == ElementType{}; },
    .suits = mma_large::suits,
    .instruction = MatrixInstruction::m16n8k4,
    .rule = mma_large::rule,
    .knobs = mma_large::knobs,
    .objection_to = mma_large::objection_to,
    .launch = mma_large::launch,
};

}  // namespace clstream::core
