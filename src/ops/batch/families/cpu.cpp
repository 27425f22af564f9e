// The rule and the launch of kernels/batch/cpu.cl.
#include <algorithm>
#include <bit>

#include "ops/batch/families/launch.hpp"
#include "ops/batch/tuning.hpp"

namespace clstream::core {

namespace cpu {

constexpr std::array headers{"batch.h", "cpu_panel.h"};
constexpr int longest_stretch = 64;

// The widest vector, unless half of it holds a whole column.
int vector_width(const Hardware& hardware, const Variant& variant) {
  const int64_t column = int64_t{variant.shape.m} * variant.type.components;
  int width = std::clamp(hardware.vector_bytes / static_cast<int>(variant.type.real_bytes()), 2, 16);
  while (variant.fixed_shape && width > 2 && width / 2 >= column) width /= 2;
  return width;
}

// Rows that would leave a last vector mostly empty are cheaper with vectors that run across.
int edge_rows(const Variant& variant, int width) {
  const Shape shape = variant.shape;
  const int per_vector = width / variant.type.components;
  const int rest = shape.m % per_vector;
  const int64_t across = int64_t{rest} * parts_in(shape.n, per_vector);
  if (!variant.b_transposed) return 0;
  if (rest == shape.m && across < shape.n - 1) return rest;
  if (shape.n <= 2 * per_vector || 4 * across > 3 * int64_t{shape.n}) return 0;
  // A panel of one vector down needs a load for each multiply, so a few more rows had better run across as well.
  return rest > 0 && shape.m * variant.type.components <= 6 ? shape.m : rest;
}

// A stretch of products is read once for each panel, while the next one arrives. Both should fit in the L1 cache.
int stretch_length(const Variant& variant) {
  constexpr int64_t stretch_bytes = 8192;
  const Shape shape = variant.shape;
  const auto product_bytes = static_cast<int64_t>(variant.type.bytes()) * shape.k * (int64_t{shape.m} + shape.n);
  return static_cast<int>(std::clamp<int64_t>(stretch_bytes / product_bytes, 1, longest_stretch));
}

// The reals of B that a panel can multiply its vectors by. Beside the sums, the registers hold the shorter side of the
// panel, and one of the other side.
int most_factors(int vectors, int registers) {
  return std::max((registers - vectors - 1) / vectors, (registers - 1) / (vectors + 1));
}

Shape size_class(Shape /*largest*/) { return {24, 24, 1}; }

Tiling rule(const Hardware& hardware, const Variant& variant) {
  const Shape shape = variant.shape;
  const int components = variant.type.components;
  const int width = vector_width(hardware, variant);
  const int registers = hardware.vector_bytes >= 64 ? 32 : 16;
  // Each column of a B that is not transposed takes a register for its address.
  const int most_lines = (registers == 32 && variant.b_transposed ? 8 : 4) / components;
  if (!variant.fixed_shape) return {.tile_m = 3, .tile_n = most_lines, .depth = 1, .run = 4, .width = width};
  Tiling tiling{.run = stretch_length(variant), .width = width, .edge = edge_rows(variant, width)};
  const int vectors = std::max(parts_in(int64_t{shape.m - tiling.edge} * components, width), 1);
  tiling.tile_m = even_part(vectors, registers == 32 || (vectors % 4 == 0 && components == 1) ? 4 : 3);
  tiling.tile_n = even_part(shape.n, most_factors(tiling.tile_m, registers) / components);
  tiling.depth = std::min(shape.k, shape.k < 8 || tiling.tile_m * tiling.tile_n * components < 8 ? 8 : 4);
  // A single panel reads its stretch only once.
  if (tiling.edge == shape.m || (tiling.edge == 0 && tiling.tile_m == vectors && tiling.tile_n == shape.n))
    tiling.run = longest_stretch;
  return tiling;
}

constexpr std::array knobs{
    Knob{"run", &Tiling::run, 1, longest_stretch, "RUN"},
    Knob{"depth", &Tiling::depth, 1, 16},
    Knob{"tile_m", &Tiling::tile_m, 1, 8},
    Knob{"tile_n", &Tiling::tile_n, 1, 32},
    Knob{"width", &Tiling::width, 2, 16, "WIDTH"},
    Knob{"edge", &Tiling::edge, 0, 15, "EDGE"},
};

const char* objection_to(const Hardware& /*hardware*/, const Variant& variant, const Tiling& tiling) {
  if (!std::has_single_bit<unsigned>(tiling.width)) return "width must be a power of two";
  if (tiling.width * variant.type.real_bytes() > buffer_padding_bytes) return "a vector has at most 64 bytes";
  if (tiling.edge > (variant.b_transposed ? variant.shape.m : 0)) return "edge needs a transposed B, and as many rows";
  if (tiling.tile_m * tiling.tile_n > 32) return "tile_m x tile_n exceeds 32";
  return nullptr;
}

// A stretch is summed before it is added to C, so its length decides the last bits. They must not depend on whether the
// shape has its own kernel yet.
int stretch_for(const Device& device, const Products& products, const Variant& variant, const Tiling& tiling) {
  if (variant.fixed_shape || !products.is_pure()) return tiling.run;
  return tiling_for(device, cpu_family, own_variant_of(products)).run;
}

void launch(Kernel& kernel, Scratch& scratch, const Products& products, const Variant& variant, const Tiling& tiling) {
  // A piece of a scattered batch costs a pass over all records, which takes about this many flops' time for each.
  constexpr double flops_per_piece = 1000;
  Stream& stream = scratch.stream();
  const int items = stream.device().hardware().compute_units;
  const int pieces_each =
      static_cast<int>(std::clamp(products.type.flops(products.typical) / flops_per_piece / items, 1.0, 8.0));
  launch_batch(kernel, stream, Grid(items, 1), products, stretch_for(stream.device(), products, variant, tiling),
               items * pieces_each, scratch.counters(),
               scratch.room(products.layout.bytes(), regrouped_records).buffer());
}

}  // namespace cpu

constexpr Family cpu_family{
    .name = "cpu",
    .file = "batch/cpu.cl",
    .headers = cpu::headers,
    .requirement = "a CPU",
    .runs_on = [](const Hardware& hardware) { return hardware.is_cpu(); },
    .adds_atomically = false,
    .size_class = cpu::size_class,
    .rule = cpu::rule,
    .knobs = cpu::knobs,
    .objection_to = cpu::objection_to,
    .launch = cpu::launch,
};

}  // namespace clstream::core
