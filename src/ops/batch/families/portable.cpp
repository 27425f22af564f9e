// The rule and the launch of kernels/batch/portable.cl.
#include <algorithm>

#include "ops/batch/families/launch.hpp"

namespace clstream::core {
namespace portable {

constexpr std::array headers{"batch.h", "element.h", "group_run.h"};

Shape size_class(Shape largest) { return std::max(largest.m, largest.n) <= 16 ? Shape{16, 16, 4} : Shape{32, 32, 4}; }

constexpr int large_group = 128;

// Parts of up to 64 x 64, which read half as much as those of one warp.
Tiling large_rule(Shape shape) {
  Tiling tiling{.depth = even_part(shape.k, 8), .run = 6, .items_m = 16, .items_n = large_group / 16};
  tiling.tile_m = even_part(parts_in(shape.m, tiling.items_m), 4);
  tiling.tile_n = even_part(parts_in(shape.n, tiling.items_n), 8);
  return tiling;
}

Tiling rule(const Hardware& hardware, const Variant& variant) {
  const Shape shape = variant.shape;
  const bool has_registers = variant.fixed_shape && variant.type.bytes() <= sizeof(double);
  if (has_registers && std::min(shape.m, shape.n) > 32 && hardware.max_group_items >= large_group)
    return large_rule(shape);
  // One warp or wavefront, for which barriers are free.
  const int items = std::min(hardware.nvidia_sm > 0 ? 32 : 64, hardware.max_group_items);
  const int most_tile_n = has_registers ? 8 : 4;
  const int part_m = even_part(shape.m, 32);
  Tiling tiling;
  tiling.items_m = std::min(part_m <= 5 ? part_m : 8, items);
  tiling.tile_m = parts_in(part_m, tiling.items_m);
  tiling.items_n = std::min(items / tiling.items_m, shape.n);
  tiling.tile_n = even_part(parts_in(shape.n, tiling.items_n), std::min(most_tile_n, parts_in(32, tiling.items_n)));
  tiling.depth = even_part(shape.k, tiling.tile_m * tiling.tile_n > 8 ? 8 : 16);
  tiling.run = tiling.tile_m * tiling.tile_n == 1 ? 8 : 4;
  return tiling;
}

constexpr std::array knobs{
    Knob{"run", &Tiling::run, 1, 64},
    Knob{"depth", &Tiling::depth, 1, 32},
    Knob{"tile_m", &Tiling::tile_m, 1, 8},
    Knob{"tile_n", &Tiling::tile_n, 1, 8},
    Knob{"items_m", &Tiling::items_m, 1, 64, "ITEMS_M"},
    Knob{"items_n", &Tiling::items_n, 1, 64, "ITEMS_N"},
};

const char* objection_to(const Hardware& hardware, const Variant& variant, const Tiling& tiling) {
  if (tiling.items_m * tiling.items_n > hardware.max_group_items) return "items_m x items_n exceeds a work-group";
  const size_t slice_elements = tiling.depth * (tiling.items_m * tiling.tile_m + tiling.items_n * tiling.tile_n);
  if (slice_elements * variant.type.bytes() > hardware.local_memory_bytes) return "it needs too much local memory";
  return nullptr;
}

void launch(Kernel& kernel, Scratch& scratch, const Products& products, const Variant& /*variant*/,
            const Tiling& tiling) {
  const Teams groups{tiling.items_m * tiling.tile_m, tiling.items_n * tiling.tile_n, tiling.items_m * tiling.items_n};
  launch_in_teams(kernel, scratch.stream(), products, groups, tiling.run);
}

}  // namespace portable

constexpr Family portable_family{
    .name = "portable",
    .file = "batch/portable.cl",
    .headers = portable::headers,
    .requirement = "any device",
    .runs_on = [](const Hardware&) { return true; },
    .specialist = &portable_small_family,
    .size_class = portable::size_class,
    .rule = portable::rule,
    .knobs = portable::knobs,
    .objection_to = portable::objection_to,
    .launch = portable::launch,
};

}  // namespace clstream::core
