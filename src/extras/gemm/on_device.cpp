#include "gemm/on_device.hpp"

#include "scratch.hpp"

namespace clstream::extras {
namespace {

constexpr int64_t longest_side = 8192;      // of the piece of C in one launch
constexpr int64_t longest_depth = 1 << 19;  // keeps the grids within every driver's limits
constexpr int64_t least_panel_bytes = 16 << 20;
constexpr int64_t scratch_alignment = 4096;

// The work-groups whose piece of C is not skipped. At least 1.
int working_groups(const Gemm& gemm, const GemmTiling& tiling, int all) {
  // Counting matters only where C is small enough to leave some of the device idle.
  constexpr int many = 1024;
  if (gemm.triangle.side == 0 || all > many) return all;
  const int64_t height = tiling.part_m * tiling.teams_m / components_of(gemm.type);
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

  Layout(const Gemm& gemm, const GemmTiling& tiling, int compute_units)
      : rows(gemm.m * components_of(gemm.type)),
        columns(gemm.n),
        padded_rows(round_up(rows, tiling.part_m)),
        padded_columns(round_up(columns, tiling.part_n)),
        groups(ceil_div(rows, tiling.part_m * tiling.teams_m) * ceil_div(columns, tiling.part_n * tiling.teams_n)) {
    // A small C leaves most of the device idle, unless the depth is cut into slabs that are summed afterwards.
    constexpr int least_slab_steps = 64;
    const int64_t all_steps = ceil_div(gemm.k * components_of(gemm.type), 4);
    const int working = working_groups(gemm, tiling, groups);
    slabs = std::max<int64_t>(std::min<int64_t>(compute_units / working, all_steps / least_slab_steps), 1);
    slab_steps = round_up(ceil_div(all_steps, slabs), tiling.stages);
    const int64_t real_bytes = real_bytes_of(gemm.type);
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
int64_t depth_for(const Gemm& piece, const GemmTiling& tiling) {
  const int components = components_of(piece.type);
  const int64_t lines = round_up(piece.m * components, tiling.part_m) + round_up(piece.n, tiling.part_n);
  const int64_t depth = least_panel_bytes / (lines * real_bytes_of(piece.type));
  return even_part(piece.k, std::clamp<int64_t>(depth, tiling.depth, longest_depth) / components);
}

template <class Real>
class Launcher {
public:
  Launcher(clstream_device* device, clstream_stream* stream, const GemmKernels& kernels, clstream_type type)
      : device_(device), stream_(stream), kernels_(kernels), components_(components_of(type)) {}

  void run(const Gemm& gemm) const {
    Scratch scratch(device_, stream_);
    const int64_t height = even_part(gemm.m, longest_side / components_);
    const int64_t width = even_part(gemm.n, longest_side);
    for (int64_t j = 0; j < gemm.n; j += width) {
      for (int64_t i = 0; i < gemm.m; i += height) update_piece(gemm.rows(i, height).columns(j, width), scratch);
    }
    scratch.keep_for_later();
  }

private:
  void update_piece(const Gemm& piece, Scratch& scratch) const {
    if (!piece.triangle.reaches(piece.m, piece.n)) return;
    if (!piece.has_product()) return add_slabs(piece, nullptr, 0);
    const int64_t depth = depth_for(piece, kernels_.tiling);
    for (int64_t l = 0; l < piece.k; l += depth) multiply(piece.depths(l, depth), scratch);
  }

  void multiply(const Gemm& part, Scratch& scratch) const {
    const GemmTiling& tiling = kernels_.tiling;
    const Layout layout(part, tiling, device_info(device_).compute_units);
    std::byte* const a = scratch.room(layout.bytes);
    std::byte* const b = a + layout.b_at;
    const size_t depth = 4 * layout.steps() / components_;
    pack(kernels_.pack_a, a, part.stored_a(), part.op_a, {layout.padded_rows / size_t(components_), depth},
         layout.padded_rows, layout);
    pack(kernels_.pack_b, b, part.stored_b(), part.op_b, {depth, size_t(layout.padded_columns)}, layout.padded_columns,
         layout);
    const size_t items = tiling.lanes * tiling.teams_m * tiling.teams_n;
    const clstream_grid grid{{layout.groups * items, size_t(layout.slabs)}, {items, 1}};
    const auto multiply_into = [&](void* c, int64_t ldc, std::complex<double> beta) {
      kernels_.multiply.launch(stream_, grid, a, b, c, ldc, layout.rows, layout.columns, layout.slab_steps,
                               std::complex<Real>(part.alpha), std::complex<Real>(beta), part.triangle);
    };
    if (layout.slabs == 1) return multiply_into(part.c, part.ldc * components_, part.beta);
    multiply_into(a + layout.slabs_at, layout.rows, 0);
    add_slabs(part, a + layout.slabs_at, layout.slabs);
  }

  // `padded` is the size of op(from).
  void pack(const Kernel& kernel, void* to, const Matrix& from, char op, std::array<size_t, 2> padded, int padded_lines,
            const Layout& layout) const {
    const int transposed = Gemm::is_plain(op) ? 0 : 1;
    kernel.launch(stream_, square_groups(padded[transposed], padded[1 - transposed]), to, from.data, from.ld,
                  int(from.rows), int(from.columns), transposed, int(Gemm::is_conjugate(op)), padded_lines,
                  layout.steps());
  }

  void add_slabs(const Gemm& part, const void* slabs, int count) const {
    const int rows = part.m * components_;
    kernels_.add_slabs.launch(stream_, square_groups(ceil_div(rows, 2), part.n), slabs, count, part.c,
                              part.ldc * components_, rows, int(part.n), std::complex<Real>(part.beta), part.triangle);
  }

  static clstream_grid square_groups(size_t down, size_t across) { return {{down, across}, {16, 16}}; }

  clstream_device* device_;
  clstream_stream* stream_;
  const GemmKernels& kernels_;
  int components_;
};

}  // namespace

void multiply_on_device(clstream_device* device, clstream_stream* stream, const Gemm& gemm) {
  multiply_on_device(device, stream, gemm_kernels(device, gemm.type), gemm);
}

void multiply_on_device(clstream_device* device, clstream_stream* stream, const GemmKernels& kernels,
                        const Gemm& gemm) {
  if (is_double(gemm.type)) return Launcher<double>(device, stream, kernels, gemm.type).run(gemm);
  Launcher<float>(device, stream, kernels, gemm.type).run(gemm);
}

}  // namespace clstream::extras
