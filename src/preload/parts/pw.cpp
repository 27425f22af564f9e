// The part `pw`: CP2K's transforms between a real grid and its plane waves, for grids that lie on one rank.
#include <xxhash.h>

#include <cmath>

#include "api/boundary.hpp"
#include "offload/offer.hpp"
#include "preload/cp2k_host.hpp"
#include "preload/next_symbol.hpp"
#include "preload/parts.hpp"
#include "preload/pw_grids.hpp"
#include "preload/raw_arguments.hpp"
#include "runtime/summary.hpp"

namespace clstream::core {

Part pw_part{"pw", "CP2K's FFTs", "the grids were not whole on one rank"};

namespace pw {
namespace {

// Only a grid that is local leads there.
thread_local bool has_reached_local_fft = false;

void note_local_fft(const Caught& caught, const Words& words) {
  has_reached_local_fft = true;
  pass_on(next_of(caught), words);
}

struct KnownGrid {
  explicit KnownGrid(const GridShape& shape) : shape(shape) {}

  GridShape shape;
  std::vector<int> map;  // asked for when the device first needs it
  std::mutex mutex;      // held for a call
};

// An address comes back for another grid, so each is tried anew once it has been made. The oldest are forgotten, since
// a release mostly drops a reference, and tells nothing.
class LocalGrids {
public:
  static void set(const void* grid, std::shared_ptr<KnownGrid> local) { lock()->get(grid, none) = std::move(local); }
  static std::shared_ptr<KnownGrid> get(const void* grid) { return lock()->get(grid, none); }

private:
  using All = Locked<Recent<const void*, std::shared_ptr<KnownGrid>, 64>, std::mutex>;
  static std::shared_ptr<KnownGrid> none() { return nullptr; }
  static All::Access<std::unique_lock<std::mutex>> lock() { return immortal<All>().lock(); }
};

std::atomic<bool> sees_new_grids = false;

void note_new_grid(const Caught& caught, const Words& words) {
  pass_on(next_of(caught), words);
  static const bool serves = may_serve_cp2k(pw_part, caught);
  if (serves) sees_new_grids = true, LocalGrids::set(*std::bit_cast<const void**>(words[0]), nullptr);
}

struct Transform {
  const GridShape& shape;
  const std::vector<int>& map;
  double* real;
  Complex* waves;
  bool is_forward;

  [[nodiscard]] double flops() const {
    const auto points = static_cast<double>(shape.point_count());
    return 5 * points * std::log2(points + 1);
  }

  // An SCF step has a dozen of them.
  [[nodiscard]] Demand demand() const {
    constexpr double device_latency = 5e-5;
    constexpr double bus_bytes_per_second = 4e10;
    const auto bytes = static_cast<double>(shape.point_count() * sizeof(double) + shape.wave_count * sizeof(Complex));
    return {.kind = "PW transform",
            .size_class = {half_octave(shape.point_count()), is_forward ? 1 : 0,
                           static_cast<int>(4 * size_t{1} * shape.wave_count / shape.point_count())},
            .work = flops(),
            .least_seconds = device_latency + bytes / bus_bytes_per_second,
            .repeats = 40,
            .is_ample = shape.point_count() >= 1 << 18};
  }

  // A local grid may be one of which every rank has a copy.
  [[nodiscard]] uint64_t fingerprint() const {
    const size_t count = is_forward ? shape.point_count() : size_t{2} * shape.wave_count;
    const double* const input = is_forward ? real : reinterpret_cast<const double*>(waves);
    std::array<double, 32> samples{};
    for (size_t i = 0; i < samples.size(); ++i) samples[i] = input[i * count / samples.size()];
    return XXH64(samples.data(), sizeof samples, demand().class_key());
  }

  [[nodiscard]] Preparation preparation() const {
    return {fmt::format("PW {}x{}x{}", shape.sizes[0], shape.sizes[1], shape.sizes[2]),
            [sizes = shape.sizes, count = shape.wave_count] {
              with_transformer([&](Transformer& transformer) { prepare_whole_grid(transformer, sizes, count); });
            }};
  }

  void run_on_device() const {
    const Stopwatch watch;
    const std::span<const int> points = map;
    with_transformer([&](Transformer& transformer) {
      if (!is_forward) return waves_to_grid(transformer, shape.sizes, {points, shape.wave_count, 1}, waves, real);
      const double scale = 1 / static_cast<double>(shape.point_count());
      grid_to_waves(transformer, shape.sizes, real, {points.first(shape.wave_count), shape.wave_count, scale}, waves);
    });
    report_host_call(
        fmt::format("PW {} {}x{}x{}", is_forward ? "cfffg" : "sfffc", shape.sizes[0], shape.sizes[1], shape.sizes[2]),
        "fft", flops(), watch.seconds());
  }

  // Rounding is relative to the input, of which a cutoff may leave little.
  [[nodiscard]] std::vector<Result> results() const {
    const auto rows = [](const void* data, size_t bytes) { return Rows{data, bytes, bytes, 1}; };
    const Rows of_real = rows(real, shape.point_count() * sizeof(double));
    const Rows of_waves = rows(waves, shape.wave_count * sizeof(Complex));
    return {{.rows = is_forward ? of_waves : of_real,
             .scale = largest_magnitude(is_forward ? of_real : of_waves, Precision::fp64),
             .tolerance = 1e-11}};
  }
};

void offer_transform(const Caught& caught, KnownGrid& grid, const RealField& real, const WaveField& waves,
                     bool is_forward, const std::function<void()>& on_host) {
  const std::lock_guard lock(grid.mutex);
  const Transform call{grid.shape, grid.map, static_cast<double*>(real.array.data),
                       static_cast<Complex*>(waves.array.data), is_forward};
  const auto needs = [&](Device&) {
    if (grid.map.empty()) grid.map = ask_for_map(caught, grid.shape, waves);
    require(!grid.map.empty(), "this CP2K does not gather and scatter as clstream knows it");
    return call.preparation();
  };
  const Request request{.demand = call.demand(), .needs = needs, .fingerprint = [&] { return call.fingerprint(); }};
  offer(pw_part, {request, on_host, [&](Device&) { call.run_on_device(); }, [&] { return call.results(); }});
}

// The first transform on a grid is CP2K's own, and shows whether the grid is local. An estimate reads no field.
void transform(const Caught& caught, const Words& words, bool is_forward) {
  const auto on_host = [&] { pass_on(next_of(caught), words); };
  if (!sees_new_grids && pw_part.mode != Mode::estimate) return on_host();
  const auto& real = *std::bit_cast<const RealField*>(words[is_forward ? 0 : 1]);
  const auto& waves = *std::bit_cast<const WaveField*>(words[is_forward ? 1 : 0]);
  const std::optional<GridShape> shape = sees_new_grids ? GridShape::of(real, waves) : std::nullopt;
  if (const auto grid = shape ? LocalGrids::get(waves.grid) : nullptr; grid && grid->shape == shape)
    return offer_transform(caught, *grid, real, waves, is_forward, on_host);
  has_reached_local_fft = false;
  const double seconds = seconds_of(on_host);
  if (!has_reached_local_fft) return note_reason(pw_part, Reason::unservable);
  count_kept(pw_part, sees_new_grids ? Reason::being_checked : Reason::estimate, seconds);
  if (shape) LocalGrids::set(waves.grid, std::make_shared<KnownGrid>(*shape));
}

template <bool is_forward>
void serve(const Caught& caught, const Words& words) {
  or_abort("CP2K's FFT", [&] { transform(caught, words, is_forward); });
}

}  // namespace
}  // namespace pw

// NOLINTBEGIN(bugprone-reserved-identifier)
HANDLER(__pw_methods_MOD_fft_wrap_pw1pw2_r3d_c1d_rs_gs) = with_words<pw::serve<true>>;
HANDLER(__pw_methods_MOD_fft_wrap_pw1pw2_c1d_r3d_gs_rs) = with_words<pw::serve<false>>;
HANDLER(__fft_tools_MOD_fft3d_s) = with_words<pw::note_local_fft>;
HANDLER(__pw_grids_MOD_pw_grid_create_local) = with_words<pw::note_new_grid>;
HANDLER(__pw_grids_MOD_pw_grid_create_extended) = with_words<pw::note_new_grid>;
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace clstream::core
