// The rule and the launch of kernels/batch/portable_small.cl.
#include <algorithm>

#include "ops/batch/families/launch.hpp"

namespace clstream::core {
namespace portable_small {

constexpr std::array headers{"batch.h", "element.h"};

// A block that fills a warp's tiles exactly is faster through local memory.
bool suits(Shape shape) {
  const auto fills_tiles = [](int side) { return side >= 16 && side % 8 == 0; };
  return std::max(shape.m, shape.n) <= 24 && !(fills_tiles(shape.m) && fills_tiles(shape.n));
}

// A product gets up to 32 work-items: enough to hide the wait for memory, and few enough to use each load twice.
Tiling tile_for(Shape shape) {
  const auto at_most = [&](int rows, int columns) {
    return Tiling{.tile_m = even_part(shape.m, rows), .tile_n = even_part(shape.n, columns)};
  };
  const int elements = shape.m * shape.n;
  if (elements <= 32) return at_most(1, 1);
  if (elements <= 48) return at_most(1, 4);
  if (elements <= 128) return at_most(2, 2);
  return elements <= 256 ? at_most(4, 4) : at_most(3, 6);
}

bool has_large_tile(const Tiling& tiling) { return tiling.tile_m * tiling.tile_n > 8; }

Tiling rule(const Hardware& hardware, const Variant& variant) {
  Tiling tiling = tile_for(variant.shape);
  tiling.depth = even_part(variant.shape.k, has_large_tile(tiling) ? 4 : 8);
  tiling.items_m = hardware.group_items(variant.shape.m * variant.shape.n <= 48 ? 256 : 64);
  tiling.run = 16;
  return tiling;
}

constexpr std::array knobs{
    Knob{"run", &Tiling::run, 1, 64},
    Knob{"depth", &Tiling::depth, 1, 32},
    Knob{"tile_m", &Tiling::tile_m, 1, 8},
    Knob{"tile_n", &Tiling::tile_n, 1, 8},
    Knob{"items", &Tiling::items_m, 1, 256, "ITEMS"},
};

const char* objection_to(const Hardware& hardware, const Variant& /*variant*/, const Tiling& tiling) {
  return tiling.items_m > hardware.max_group_items ? "items exceeds a work-group" : nullptr;
}

void launch(Kernel& kernel, Scratch& scratch, const Products& products, const Variant& /*variant*/,
            const Tiling& tiling) {
  const int tile = tiling.tile_m * tiling.tile_n;
  const int resident = tile > 16 ? 512 : has_large_tile(tiling) ? 640 : 1024;  // as their registers allow
  launch_in_teams(kernel, scratch.stream(), products, {tiling.tile_m, tiling.tile_n, 1, tiling.items_m, resident},
                  tiling.run);
}

}  // namespace portable_small

constexpr Family portable_small_family{
    .name = "portable-small",
    .file = "batch/portable_small.cl",
    .headers = portable_small::headers,
    .serves = [](ElementType type) { return type.components == 1; },
    .suits = portable_small::suits,
    .rule = portable_small::rule,
    .knobs = portable_small::knobs,
    .objection_to = portable_small::objection_to,
    .launch = portable_small::launch,
};

}  // namespace clstream::core
