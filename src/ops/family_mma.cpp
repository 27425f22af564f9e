// The rule and the launch of kernels/mma.cl.
#include <algorithm>

#include "ops/family.hpp"
#include "ops/grouping.hpp"

namespace clstream {
namespace {

constexpr int warp_items = 32;
constexpr int tile_size = 8;

// The part of C that one warp holds: at most 16 tiles, which take half of its registers.
Tiling part_for(Shape shape) {
  const int tiles_m = ceil_div(shape.m, tile_size);
  const int tile_m = tiles_m <= 6 ? tiles_m : even_part(tiles_m, 4);
  return {.tile_m = tile_m, .tile_n = even_part(ceil_div(shape.n, tile_size), std::min(16 / tile_m, 8))};
}

class MmaFamily final : public Family {
public:
  constexpr explicit MmaFamily(bool paired_tiles) : paired_tiles_(paired_tiles) {}

  [[nodiscard]] const char* name() const override { return paired_tiles_ ? "mma" : "mma-sm80"; }

  [[nodiscard]] Shape size_class(Shape largest) const override {
    const int side = std::max(largest.m, largest.n);
    if (side <= 16) return {16, 16, 8};
    return side <= 32 ? Shape{16, 32, 8} : Shape{32, 32, 8};
  }

  [[nodiscard]] Tiling rule(const Hardware& /*hardware*/, const Variant& variant) const override {
    const Shape shape = variant.shape;
    Tiling tiling = part_for(shape);
    const int tiles = tiling.tile_m * tiling.tile_n;
    const int64_t parts =
        int64_t{ceil_div(shape.m, tile_size * tiling.tile_m)} * ceil_div(shape.n, tile_size * tiling.tile_n);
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
      tiling.warps = small ? 8 : 16;
      tiling.run = small ? 8 : 16;
    }
    if (tiling.tile_m > 5) tiling.warps = std::min(tiling.warps, 8);  // their strips must fit in local memory
    // Loading deeply takes registers. Small blocks would rather have more warps in flight, and a large group of large
    // parts has none to spare.
    const bool short_of_registers = small ? tiles == 4 : tiles > 12 && tiling.warps == 16;
    tiling.depth = std::min(ceil_div(shape.k, 4), short_of_registers ? 2 : 4);
    return tiling;
  }

  [[nodiscard]] std::span<const Parameter> parameters() const override {
    static constexpr std::array all{
        Parameter{"run", &Tiling::run, 1, 32},      Parameter{"warps", &Tiling::warps, 1, 32},
        Parameter{"depth", &Tiling::depth, 1, 8},   Parameter{"tile_m", &Tiling::tile_m, 1, 8},
        Parameter{"tile_n", &Tiling::tile_n, 1, 8},
    };
    return all;
  }

  [[nodiscard]] const char* objection_to(const Hardware& hardware, const Variant& variant,
                                         const Tiling& tiling) const override {
    if (!variant.type.is_real_double()) return "this family multiplies real double only";
    const size_t strip_bytes = sizeof(double) * tile_size * tile_size * tiling.tile_m;
    if (tiling.warps * strip_bytes > hardware.local_memory_bytes) return "warps x tile_m needs too much local memory";
    if (tiling.tile_m * tiling.tile_n > 32) return "tile_m x tile_n exceeds 32";
    return nullptr;
  }

  [[nodiscard]] Source source(Device& device, const Variant& variant, const Tiling& tiling) const override {
    Source source = batch_source("mma.cl", variant);
    source.define("TILE_M", tiling.tile_m).define("TILE_N", tiling.tile_n).define("DEPTH", tiling.depth);
    source.define("WARPS", tiling.warps).define("PAIRED_TILES", paired_tiles_);
    use_atomics(source, device, Precision::fp64);
    return source;
  }

  void launch(Kernel& kernel, Stream& stream, Job& job, const Tiling& tiling) const override {
    group_if_worthwhile(stream, job);
    const int teams = team_count(job, tile_size * tiling.tile_m, tile_size * tiling.tile_n);
    const int run = balanced_run(stream.device().hardware(), job, teams, tiling.run);
    const int64_t warps = int64_t{ceil_div(job.count(), run)} * teams;
    launch_batch(kernel, stream, Grid(ceil_div(warps, tiling.warps), warp_items * tiling.warps), job, run, teams);
  }

private:
  bool paired_tiles_;
};

}  // namespace

const Family& mma_family(bool paired_tiles) {
  static constexpr MmaFamily paired(true);
  static constexpr MmaFamily single(false);
  return paired_tiles ? paired : single;
}

}  // namespace clstream
