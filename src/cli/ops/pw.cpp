// The cases of libclstream-pw. They turn one plane wave into its cosine, which the host knows, and back. They go below
// CP2K's entries, which would stop the program where a check should fail.
#include <cmath>
#include <numbers>
#include <numeric>

#include "cli/ops/op.hpp"
#include "offload/pw/local_grid.hpp"
#include "offload/pw/whole_grid.hpp"

namespace clstream::cli {
namespace {

using namespace clstream::core::pw;

class RoundTrip {
public:
  RoundTrip(const Sizes& sizes, bool by_slabs)
      : sizes_(sizes),
        by_slabs_(by_slabs),
        map_(size_t{1} * sizes[0] * sizes[1] * sizes[2]),
        given_(map_.size()),
        found_(map_.size()),
        grid_(map_.size()) {
    std::iota(map_.rbegin(), map_.rend(), 0);
    wave_at(given_, 1, 2, 3) = std::polar(2.0, phase);
  }

  void run() {
    const Waves waves{map_, static_cast<int>(map_.size()), 1};
    with_transformer([&](Transformer& transformer) {
      if (!by_slabs_) {
        waves_to_grid(transformer, sizes_, waves, given_.data(), grid_.data());
        return grid_to_waves(transformer, sizes_, grid_.data(), waves, found_.data());
      }
      const auto [nx, ny, nz] = sizes_;
      LocalGrid local(transformer, map_.size());
      local.scatter(waves, given_.data()).backward(nx).backward(ny).backward(nz).store(grid_.data());
      local.load(grid_.data()).forward(nz).forward(ny).forward(nx).gather(waves, found_.data());
    });
  }

  bool is_right() {
    run();
    const auto [nx, ny, nz] = sizes_;
    const auto points = static_cast<double>(map_.size());
    std::vector<Complex> expected(map_.size());
    wave_at(expected, 1, 2, 3) = std::polar(points, phase);
    wave_at(expected, nx - 1, ny - 2, nz - 3) = std::polar(points, -phase);
    for (int i = 0; i < std::ssize(map_); ++i) {
      const int y = i / nx % ny;
      const int z = i / nx / ny;
      const double cosine =
          std::cos(phase + 2 * std::numbers::pi * (1.0 * (i % nx) / nx + 2.0 * y / ny + 3.0 * z / nz));
      const double error = std::abs(grid_[i] - 2 * cosine) + std::abs(found_[i] - expected[i]) / points;
      if (!std::isless(error, 1e-12)) return false;
    }
    return true;
  }

private:
  static constexpr double phase = 0.7;

  Complex& wave_at(std::vector<Complex>& waves, int x, int y, int z) const {
    return waves.at(map_.at(x + sizes_[0] * (y + sizes_[1] * z)));  // the map is its own inverse
  }

  Sizes sizes_;
  bool by_slabs_;
  std::vector<int> map_;
  std::vector<Complex> given_, found_;
  std::vector<double> grid_;
};

BenchCase make(const Backend& /*backend*/, const Description& description) {
  const core::Shape shape = description.shape();
  const auto trip = std::make_shared<RoundTrip>(Sizes{shape.m, shape.n, shape.k}, description.operation == "pw-slab");
  return {[trip] { trip->run(); }, [trip] { return trip->is_right(); }};
}

Descriptions cases_for(const Request& request) {
  Descriptions cases;
  for (const core::Shape& grid : parse_shapes(request.words_of("--pw")))
    cases.push_back({"pw-grid", "-", grid.name(), CLSTREAM_DOUBLE, 1});
  return cases;
}

Descriptions checks() {
  return {{"pw-grid", "-", "12x10x9", CLSTREAM_DOUBLE, 1}, {"pw-slab", "-", "17x4x6", CLSTREAM_DOUBLE, 1}};
}

}  // namespace

extern const Op pw_op{
    .name = "pw",
    .flags = {{"--pw", Takes::words, "CP2K's transforms between these grids and plane waves"}},
    .cases_for = cases_for,
    .checks = checks,
    .benchmark = {.flags_on_gpu = "--pw 128", .flags_on_cpu = "--pw 16", .rows = 1, .needs_double = true},
    .make = make,
};

}  // namespace clstream::cli
