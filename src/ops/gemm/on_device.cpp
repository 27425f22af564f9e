#include "ops/gemm/on_device.hpp"

namespace clstream::core::gemm {
namespace {

constexpr int64_t longest_side = 8192;      // of the piece of C in one launch
constexpr int64_t longest_depth = 1 << 19;  // keeps the grids within every driver's limits
constexpr int64_t least_panel_bytes = 16 << 20;
constexpr int64_t scratch_alignment = 4096;

// The work-groups whose piece of C is not skipped. At least 1.
int working_groups(const Gemm& gemm, const Tiling& tiling, int all) {
  // Counting matters only where C is small enough to leave some of the device idle.
  constexpr int many = 1024;
  if (gemm.triangle.side == 0 || all > many) return all;
  const int64_t height = tiling.part_m * tiling.teams_m / gemm.type.components;
  const int64_t width = tiling.part_n * tiling.teams_n;
  int groups = 0;
  for (int64_t j = 0; j < gemm.n; j += width) {
    for (int64_t i = 0; i < gemm.m; i += height)
      groups += gemm.rows(i, height).columns(j, width).triangle.reaches(height, width) ? 1 : 0;
  }
  return std::max(groups, 1);
}

// How a piece of a GEMM lies in the scratch memory. Lengths count reals.
struct Layout {
  int rows, columns;
  int padded_rows, padded_columns;
  int groups, slabs, slab_steps;
  int64_t b_at, slabs_at, bytes;

  Layout(const Gemm& gemm, const Tiling& tiling, int compute_units)
      : rows(gemm.m * gemm.type.components),
        columns(gemm.n),
        padded_rows(round_up(rows, tiling.part_m)),
        padded_columns(round_up(columns, tiling.part_n)),
        groups(ceil_div(rows, tiling.part_m * tiling.teams_m) * ceil_div(columns, tiling.part_n * tiling.teams_n)) {
    // A small C leaves most of the device idle, unless the depth is cut into slabs that are summed afterwards.
    constexpr int least_slab_steps = 64;
    const int64_t all_steps = ceil_div(gemm.k * gemm.type.components, 4);
    const int working = working_groups(gemm, tiling, groups);
    slabs = std::max<int64_t>(std::min<int64_t>(compute_units / working, all_steps / least_slab_steps), 1);
    slab_steps = round_up(ceil_div(all_steps, slabs), tiling.stages);
    const auto real_bytes = int64_t(gemm.type.real_bytes());
    const auto panel_bytes = [&](int64_t lines, int part) {
      return round_up((lines * steps() + part * tiling.stages) * 4 * real_bytes, scratch_alignment);
    };
    b_at = panel_bytes(padded_rows, tiling.part_m);
    slabs_at = b_at + panel_bytes(padded_columns, tiling.part_n);
    bytes = slabs_at + (slabs > 1 ? real_bytes * slabs * rows * columns : 0);
  }

  [[nodiscard]] int steps() const { return slabs * slab_steps; }
};

// Neither too deep for the caches and the scratch memory, nor so shallow that launches and updates of C count.
int64_t depth_for(const Gemm& piece, const Tiling& tiling) {
  const int components = piece.type.components;
  const int64_t lines = round_up(piece.m * components, tiling.part_m) + round_up(piece.n, tiling.part_n);
  const int64_t depth = least_panel_bytes / (lines * int64_t(piece.type.real_bytes()));
  return even_part(piece.k, std::clamp<int64_t>(depth, tiling.depth, longest_depth) / components);
}

template <class Real>
class Launcher {
public:
  Launcher(Stream& stream, const Kernels& kernels, ElementType type)
      : stream_(stream), kernels_(kernels), components_(type.components) {}

  void run(const Gemm& gemm) const {
    Scratch scratch(stream_);
    const int64_t height = even_part(gemm.m, longest_side / components_);
    const int64_t width = even_part(gemm.n, longest_side);
    for (int64_t j = 0; j < gemm.n; j += width) {
      for (int64_t i = 0; i < gemm.m; i += height) update_piece(gemm.rows(i, height).columns(j, width), scratch);
    }
  }

private:
  void update_piece(const Gemm& piece, Scratch& scratch) const {
    if (!piece.triangle.reaches(piece.m, piece.n)) return;
    if (!piece.has_product()) return add_slabs(piece, {}, 0);
    const int64_t depth = depth_for(piece, kernels_.tiling);
    for (int64_t l = 0; l < piece.k; l += depth) multiply(piece.depths(l, depth), scratch);
  }

  void multiply(const Gemm& piece, Scratch& scratch) const {
    const Tiling& tiling = kernels_.tiling;
    const Layout layout(piece, tiling, stream_.device().hardware().compute_units);
    const Region panels = scratch.room(layout.bytes);
    const Array a(panels, sizeof(Real));
    const Array b(panels.advanced(layout.b_at), sizeof(Real));
    const size_t depth = 4 * layout.steps() / components_;
    pack(kernels_.pack_a, a, piece.stored_a(), piece.op_a, {layout.padded_rows / size_t(components_), depth},
         layout.padded_rows, layout);
    pack(kernels_.pack_b, b, piece.stored_b(), piece.op_b, {depth, size_t(layout.padded_columns)},
         layout.padded_columns, layout);
    const size_t items = tiling.lanes * tiling.teams_m * tiling.teams_n;
    const Range range = Range::covering({layout.groups * items, size_t(layout.slabs), 1}, {items, 1, 1});
    const auto multiply_into = [&](const Array& c, int64_t ldc, std::complex<double> beta) {
      kernels_.multiply.launch(stream_, range, a, b, c, ldc, layout.rows, layout.columns, layout.slab_steps,
                               std::complex<Real>(piece.alpha), std::complex<Real>(beta), piece.triangle);
    };
    if (layout.slabs == 1) return multiply_into(reals_at(piece.c), piece.ldc * components_, piece.beta);
    const Array slabs(panels.advanced(layout.slabs_at), sizeof(Real));
    multiply_into(slabs, layout.rows, 0);
    add_slabs(piece, slabs, layout.slabs);
  }

  // `padded` is the size of op(from).
  void pack(Kernel& kernel, const Array& to, const Matrix& from, char op, std::array<size_t, 2> padded,
            int padded_lines, const Layout& layout) const {
    const int transposed = Gemm::is_plain(op) ? 0 : 1;
    kernel.launch(stream_, square_groups(padded[transposed], padded[1 - transposed]), to, reals_at(from.data), from.ld,
                  int(from.rows), int(from.columns), transposed, int(Gemm::is_conjugate(op)), padded_lines,
                  layout.steps());
  }

  void add_slabs(const Gemm& piece, const Array& slabs, int count) const {
    const int rows = piece.m * components_;
    kernels_.add_slabs.launch(stream_, square_groups(ceil_div(rows, 2), piece.n), slabs, count, reals_at(piece.c),
                              piece.ldc * components_, rows, int(piece.n), std::complex<Real>(piece.beta),
                              piece.triangle);
  }

  [[nodiscard]] Array reals_at(const void* pointer) const {
    return {stream_.device(), pointer, sizeof(Real), 0, "a matrix"};
  }
  static Range square_groups(size_t down, size_t across) { return Range::covering({down, across, 1}, {16, 16, 1}); }

  Stream& stream_;
  const Kernels& kernels_;
  int components_;
};

}  // namespace

void multiply_on_device(Stream& stream, const Gemm& gemm) {
  multiply_on_device(stream, kernels_for(stream.device(), gemm.type), gemm);
}

void multiply_on_device(Stream& stream, const Kernels& kernels, const Gemm& gemm) {
  if (gemm.type.is_double()) return Launcher<double>(stream, kernels, gemm.type).run(gemm);
  Launcher<float>(stream, kernels, gemm.type).run(gemm);
}

}  // namespace clstream::core::gemm
