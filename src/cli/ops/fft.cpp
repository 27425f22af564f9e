// The FFT cases. They transform a few plane waves backward, whose sum the host knows at every point.
#include <clstream/fft.h>

#include <clstream/clstream.hpp>
#include <cmath>
#include <numbers>
#include <random>

#include "cli/ops/op.hpp"

namespace clstream::cli {
namespace {

using Complex = std::complex<double>;
using Sizes = std::array<int, 3>;

constexpr int waves_per_grid = 4;

struct Wave {
  int index;  // in the grid
  Complex amplitude;
};

int mirror_of(int index, const Sizes& sizes) {
  int mirror = 0;
  for (int axis = 0, step = 1; axis < 3; step *= sizes[axis++])
    mirror += (sizes[axis] - index / step % sizes[axis]) % sizes[axis] * step;
  return mirror;
}

// The points of the spectrum that an input holds, in its order.
std::vector<int> points_of(const Sizes& sizes, bool is_sphere, bool is_real) {
  std::vector<int> indices;
  for (int index = 0; index < sizes[0] * sizes[1] * sizes[2]; ++index) {
    double squared = 0;
    for (int axis = 0, rest = index; is_sphere && axis < 3; rest /= sizes[axis++])
      squared += std::pow(4 * std::remainder(rest, sizes[axis]) / sizes[axis], 2);
    const bool is_kept = is_sphere ? index <= mirror_of(index, sizes) : index % sizes[0] <= sizes[0] / 2;
    if (squared <= 1 && (!is_real || is_kept)) indices.push_back(index);
  }
  return indices;
}

std::vector<Complex> phases_along(int length, int frequency) {
  std::vector<Complex> phases(length);
  for (int j = 0; j < length; ++j)
    phases[j] = std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(int64_t{j} * frequency % length) / length);
  return phases;
}

std::vector<Complex> sum_of(std::span<const Wave> waves, const Sizes& sizes, bool is_sphere, bool is_real) {
  std::vector<Complex> grid(size_t{1} * sizes[0] * sizes[1] * sizes[2]);
  for (const Wave& wave : waves) {
    const int x = wave.index % sizes[0];
    // A half spectrum implies the mirror image, which doubles the real part.
    const bool is_mirrored = is_sphere ? mirror_of(wave.index, sizes) != wave.index : 2 * x % sizes[0] != 0;
    const Complex amplitude = wave.amplitude * (is_real && is_mirrored ? 2.0 : 1.0);
    const auto along_x = phases_along(sizes[0], x);
    const auto along_y = phases_along(sizes[1], wave.index / sizes[0]);
    auto point = grid.begin();
    for (const Complex z : phases_along(sizes[2], wave.index / sizes[0] / sizes[1])) {
      for (const Complex y : along_y) {
        const Complex row = amplitude * z * y;
        for (const Complex phase : along_x) *point++ += row * phase;
      }
    }
  }
  return grid;
}

// T is the signal's type.
template <class T>
class FftCase {
public:
  FftCase(clstream_stream* stream, const Sizes& sizes, int count, bool is_sphere)
      : stream_(stream), sizes_(sizes), count_(count), is_sphere_(is_sphere) {
    const std::vector<int> indices = points_of(sizes, is_sphere, is_real);
    clstream_fft_plan* plan = nullptr;
    check(is_sphere ? clstream_fft_plan_sphere(nullptr, type_of<T>, 0, sizes.data(), indices.data(),
                                               static_cast<int>(indices.size()), &plan)
                    : clstream_fft_plan_3d(nullptr, type_of<T>, 0, sizes.data(), count, &plan));
    plan_.reset(plan);
    input_ = Buffer<Coefficient>(indices.size() * count);
    output_ = Buffer<T>(size_t(sizes[0]) * sizes[1] * sizes[2] * count);
    draw_waves(indices);
  }

  void queue() const {
    const int distance = static_cast<int>(input_.size() / count_);
    check(is_sphere_ ? clstream_fft_from_sphere(stream_, plan_.get(), count_, input_.data(), distance, output_.data())
                     : clstream_fft_backward(stream_, plan_.get(), input_.data(), output_.data()));
  }

  [[nodiscard]] bool is_right() const {
    constexpr int nan_byte = 0xff;
    check(clstream_memory_fill(stream_, output_.data(), nan_byte, output_.size() * sizeof(T)));
    queue();
    constexpr double tolerance = 1000 * std::numeric_limits<Real>::epsilon();
    const size_t points = output_.size() / count_;
    for (int grid = 0; grid < count_; ++grid) {
      const auto found = output_.subspan(grid * points, points).to_vector(stream_);
      const auto expected =
          sum_of(std::span(waves_).subspan(grid * waves_per_grid, waves_per_grid), sizes_, is_sphere_, is_real);
      for (size_t i = 0; i < points; ++i) {
        if (!(std::norm(Complex(found[i]) - (is_real ? expected[i].real() : expected[i])) < tolerance * tolerance))
          return false;
      }
    }
    return true;
  }

  [[nodiscard]] double flops() const { return 5.0 * output_.size() * std::log2(output_.size() / count_); }
  [[nodiscard]] double bytes() const { return input_.size() * sizeof(Coefficient) + output_.size() * sizeof(T); }

private:
  using Real = decltype(std::real(T{}));
  using Coefficient = std::complex<Real>;
  static constexpr bool is_real = std::is_same_v<T, Real>;

  void draw_waves(const std::vector<int>& indices) {
    std::mt19937 random(1);
    std::vector<Coefficient> input(input_.size());
    for (int i = 0; i < count_ * waves_per_grid; ++i) {
      const size_t point = random() % indices.size();
      waves_.push_back({indices[point], std::polar(1.0, 1.0 + i)});
      input[i / waves_per_grid * indices.size() + point] += Coefficient(waves_.back().amplitude);
    }
    input_.upload(input, stream_);
  }

  clstream_stream* stream_;
  Sizes sizes_;
  int count_;
  bool is_sphere_;
  std::unique_ptr<clstream_fft_plan, decltype(&clstream_fft_destroy)> plan_{nullptr, clstream_fft_destroy};
  Buffer<Coefficient> input_;
  Buffer<T> output_;
  std::vector<Wave> waves_;
};

// The stream is on the default device.
BenchCase make(const Backend& backend, const Description& description) {
  const core::Shape shape = description.shape();
  if (1.0 * shape.m * shape.n * shape.k > std::numeric_limits<int>::max())
    throw std::invalid_argument("\"" + description.sizes +
                                "\" is not a grid such as 128x128x128, of fewer than 2^31 points");
  return with_number(description.type, [&]<class T>(T) {
    const auto fft = std::make_shared<const FftCase<T>>(backend.native_stream(), Sizes{shape.m, shape.n, shape.k},
                                                        description.count, description.operation != "fft");
    return BenchCase{[fft] { fft->queue(); }, [fft] { return fft->is_right(); }, fft->flops(), fft->bytes()};
  });
}

Descriptions cases_for(const Request& request) {
  constexpr int bands = 32;
  std::vector<std::string> grids = request.words_of("--fft");
  if (request.choices() == 0) grids = {device_info().is_gpu != 0 ? "128" : "32"};
  const auto complex = core::element_type(request.type).is_double() ? CLSTREAM_COMPLEX_DOUBLE : CLSTREAM_COMPLEX_FLOAT;
  Descriptions cases;
  const auto add = [&](const char* operation, clstream_type type, int count) {
    for (const core::Shape& grid : parse_shapes(grids)) cases.push_back({operation, "-", grid.name(), type, count});
  };
  add("fft", complex, 1);
  add("fft-sphere", complex, bands);
  add("fft-half-sphere", CLSTREAM_DOUBLE, bands);
  return cases;
}

Descriptions checks() { return {{"fft", "-", "12x10x9", CLSTREAM_COMPLEX_DOUBLE, 1}}; }

}  // namespace

extern const Op fft_op{
    .name = "fft",
    .flags = {{"--fft", Takes::words, "3D FFTs on these grids, whole and from a sphere"}},
    .cases_for = cases_for,
    .checks = checks,
    .benchmark = {.flags_on_gpu = "--fft 128", .flags_on_cpu = "--fft 16", .rows = 3},
    .make = make,
};

}  // namespace clstream::cli
