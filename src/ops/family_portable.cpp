// The rule and the launch of kernels/portable.cl.
#include <algorithm>

#include "ops/family.hpp"
#include "ops/grouping.hpp"

namespace clstream {
namespace {

class PortableFamily final : public Family {
public:
  [[nodiscard]] const char* name() const override { return "portable"; }

  [[nodiscard]] Shape size_class(Shape largest) const override {
    return std::max(largest.m, largest.n) <= 16 ? Shape{16, 16, 4} : Shape{32, 32, 4};
  }

  [[nodiscard]] Tiling rule(const Hardware& hardware, const Variant& variant) const override {
    const Shape shape = variant.shape;
    // One warp or wavefront, for which barriers are free.
    const int items = std::min(hardware.nvidia_sm > 0 ? 32 : 64, hardware.max_group_items);
    const int most_tile_n = variant.fixed_shape && variant.type.bytes() <= sizeof(double) ? 8 : 4;
    const int part_m = even_part(shape.m, 32);
    Tiling tiling;
    tiling.items_m = std::min(part_m <= 5 ? part_m : 8, items);
    tiling.tile_m = ceil_div(part_m, tiling.items_m);
    tiling.items_n = std::min(items / tiling.items_m, shape.n);
    tiling.tile_n = even_part(ceil_div(shape.n, tiling.items_n), std::min(most_tile_n, ceil_div(32, tiling.items_n)));
    tiling.depth = even_part(shape.k, tiling.tile_m * tiling.tile_n > 8 ? 8 : 16);
    tiling.run = tiling.tile_m * tiling.tile_n == 1 ? 8 : 4;
    return tiling;
  }

  [[nodiscard]] std::span<const Parameter> parameters() const override {
    static constexpr std::array all{
        Parameter{"run", &Tiling::run, 1, 64},         Parameter{"depth", &Tiling::depth, 1, 32},
        Parameter{"tile_m", &Tiling::tile_m, 1, 8},    Parameter{"tile_n", &Tiling::tile_n, 1, 8},
        Parameter{"items_m", &Tiling::items_m, 1, 64}, Parameter{"items_n", &Tiling::items_n, 1, 64},
    };
    return all;
  }

  [[nodiscard]] const char* objection_to(const Hardware& hardware, const Variant& variant,
                                         const Tiling& tiling) const override {
    if (tiling.items_m * tiling.items_n > hardware.max_group_items) return "items_m x items_n exceeds a work-group";
    const size_t slice_elements = tiling.depth * (tiling.items_m * tiling.tile_m + tiling.items_n * tiling.tile_n);
    if (slice_elements * variant.type.bytes() > hardware.local_memory_bytes) return "it needs too much local memory";
    return nullptr;
  }

  [[nodiscard]] Source source(Device& device, const Variant& variant, const Tiling& tiling) const override {
    Source source = batch_source("portable.cl", variant);
    source.define("TILE_M", tiling.tile_m).define("TILE_N", tiling.tile_n).define("DEPTH", tiling.depth);
    source.define("ITEMS_M", tiling.items_m).define("ITEMS_N", tiling.items_n);
    use_atomics(source, device, variant.type.precision);
    return source;
  }

  void launch(Kernel& kernel, Stream& stream, Job& job, const Tiling& tiling) const override {
    group_if_worthwhile(stream, job);
    const int teams = team_count(job, tiling.items_m * tiling.tile_m, tiling.items_n * tiling.tile_n);
    const int run = balanced_run(stream.device().hardware(), job, teams, tiling.run);
    const Grid grid(int64_t{ceil_div(job.count(), run)} * teams, tiling.items_m * tiling.items_n);
    launch_batch(kernel, stream, grid, job, run, teams);
  }
};

}  // namespace

const Family& portable_family() {
  static constexpr PortableFamily family;
  return family;
}

}  // namespace clstream
