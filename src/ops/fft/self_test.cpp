// VkFFT writes other code for each length, number of lines and device, and so do the drivers' compilers. No test
// suite covers that, so each kernel is tried before a plan may use it.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/fft/on_host.hpp"
#include "ops/fft/operands.hpp"
#include "ops/fft/sweep.hpp"
#include "programs/self_test.hpp"

namespace clstream::core::fft {
namespace {

// On the unit circle, without a period that a mistake in the indices could hide behind.
std::vector<Complex> random_phases(size_t count, uint64_t state) {
  std::vector<Complex> phases(count);
  for (Complex& phase : phases) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    phase = std::polar(1.0, std::ldexp(static_cast<double>(state >> 32), -29));
  }
  return phases;
}

// Visits the set whose line l is weights[l] times `line` in chunks, each with the index of its first point. So the
// host never holds all of it.
template <class Point>
void for_each_chunk(const LineSet& set, const std::vector<Complex>& line, const std::vector<Complex>& weights,
                    const auto& visit) {
  constexpr size_t chunk_points = 1 << 18;
  std::vector<Point> chunk;
  chunk.reserve(std::min(chunk_points, set.points()));
  size_t done = 0;
  for (const Complex slow : set.interleaved ? line : weights) {
    for (const Complex fast : set.interleaved ? weights : line) {
      chunk.emplace_back(slow * fast);
      if (chunk.size() < chunk_points && done + chunk.size() < set.points()) continue;
      visit(done, chunk);
      done += chunk.size();
      chunk.clear();
    }
  }
}

// The points of the large arrays that a set's test is sure to need at once.
std::vector<size_t> arrays_for(LineSet set) {
  constexpr size_t most_bytes_in_one_pass = 256 << 10;
  std::vector arrays{set.points()};
  if (!set.is_generated()) {
    const size_t chirp = set.length;
    set.length = convolution_length(chirp);
    arrays.insert(arrays.end(), {chirp, set.length, set.points()});  // with its filter, and the longer lines
  }
  if (set.length * set.point_bytes() > most_bytes_in_one_pass)
    arrays.insert(arrays.end(), {set.length, set.points()});  // twiddles, and the points between passes
  return arrays;
}

// A long line's tables take the host several times its size, which should not be spent on a plan that is then refused.
// Only allocating shows a driver's limit for one array, so the largest is tried first.
void require_room(Device& device, const LineSet& set) {
  std::vector<size_t> arrays = arrays_for(set);
  if (arrays.size() == 1) return;
  require_fit(device, {"the test of a kernel", std::reduce(arrays.begin(), arrays.end()), set.point_bytes()});
  std::ranges::sort(arrays, std::greater{});
  std::vector<Buffer<std::byte>> claimed;
  claimed.reserve(arrays.size());
  for (const size_t points : arrays) claimed.emplace_back(points * set.point_bytes(), device);
}

Buffer<int> identity_map(Device& device, const LineSet& set, Access access) {
  if (access.form != Form::mapped && access.form != Form::mirrored) return {};
  std::vector<int> rows(set.points() / access.width);
  std::iota(rows.begin(), rows.end(), 0);
  return {rows, device};
}

template <class Real>
bool transforms_rightly(SweepMaker* make, Stream& stream, const LineSet& set, Access from, Access to) {
  using Point = std::complex<Real>;
  Device& device = stream.device();
  const std::vector<Complex> line = random_phases(set.length, 1);
  const std::vector<Complex> weights = random_phases(set.lines, 2);
  const Buffer<Point> data(set.points(), device);
  const Region place = locate(data.data(), 0, "the test's points");
  for_each_chunk<Point>(set, line, weights, [&](size_t first, const std::vector<Point>& points) {
    data.subspan(first, points.size()).upload(points.data(), stream);
  });

  const Buffer from_map = identity_map(device, set, from);
  const Buffer to_map = identity_map(device, set, to);
  Scratch scratch(stream);
  make(device, set, from, to)
      ->run(scratch, Direction::forward, {place, {0, from.width, 1}, from_map}, {place, {0, to.width, 1}, to_map}, 1);

  const auto n = static_cast<double>(set.length);
  const double tolerance = 16 * std::numeric_limits<Real>::epsilon() * std::sqrt(n) * std::log2(2 * n);
  size_t wrong = 0;
  for_each_chunk<Complex>(set, host_transform(line), weights, [&](size_t first, const std::vector<Complex>& expected) {
    const std::vector<Point> found = data.subspan(first, expected.size()).to_vector(stream);
    for (size_t i = 0; i < found.size(); ++i) {
      if (!(std::norm(Complex(found[i]) - expected[i]) <= tolerance * tolerance)) ++wrong;
    }
  });
  return wrong == 0;
}

// The real forms hold only a part of the set. The others are tried in the very kernel that the plan will launch.
Access holding_all(Access access) {
  if (access.form == Form::spectrum) return {};
  if (access.form != Form::dense && access.form != Form::mapped && access.form != Form::mirrored)
    access.form = Form::strided;
  return access;
}

}  // namespace

std::shared_ptr<const Sweep> tested_sweep(SweepMaker* make, Device& device, const LineSet& set, Access from,
                                          Access to) {
  require_room(device, set);
  std::shared_ptr<const Sweep> sweep = make(device, set, from, to);
  const Source tested{fmt::format("the FFT kernel for {} lines of length {}", set.lines, set.length),
                      sweep->fingerprint() + key_of(set, holding_all(from), holding_all(to)), ""};
  const auto test = set.is_double ? transforms_rightly<double> : transforms_rightly<float>;
  require_self_test(device, tested,
                    [&](Stream& stream) { return test(make, stream, set, holding_all(from), holding_all(to)); });
  return sweep;
}

}  // namespace clstream::core::fft
