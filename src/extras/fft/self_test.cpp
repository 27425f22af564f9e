// VkFFT writes other code for each length, number of lines and device, and so do the drivers' compilers. No test
// suite covers that, so each kernel is tried before a plan may use it.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "on_host.hpp"
#include "operands.hpp"
#include "sweep.hpp"
#include "tested_kernels.hpp"

namespace clstream::fft {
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

// Visits the sheet whose line l is weights[l] times `line` in parcels, each with the index of its first point. So the
// host never holds all of it.
template <class Point>
void for_each_parcel(const Sheet& sheet, const std::vector<Complex>& line, const std::vector<Complex>& weights,
                     const auto& visit) {
  constexpr size_t parcel_points = 1 << 18;
  std::vector<Point> parcel;
  parcel.reserve(std::min(parcel_points, sheet.points()));
  size_t done = 0;
  for (const Complex slow : sheet.interleaved ? line : weights) {
    for (const Complex fast : sheet.interleaved ? weights : line) {
      parcel.emplace_back(slow * fast);
      if (parcel.size() < parcel_points && done + parcel.size() < sheet.points()) continue;
      visit(done, parcel);
      done += parcel.size();
      parcel.clear();
    }
  }
}

// The points of the large arrays that a sheet's test is sure to need at once.
std::vector<size_t> arrays_for(Sheet sheet) {
  constexpr size_t most_bytes_in_one_pass = 256 << 10;
  std::vector arrays{sheet.points()};
  if (!sheet.is_generated()) {
    const size_t chirp = sheet.length;
    sheet.length = convolution_length(chirp);
    arrays.insert(arrays.end(), {chirp, sheet.length, sheet.points()});  // with its filter, and the longer lines
  }
  if (sheet.length * sheet.point_bytes() > most_bytes_in_one_pass)
    arrays.insert(arrays.end(), {sheet.length, sheet.points()});  // twiddles, and the points between passes
  return arrays;
}

// A long line's tables take the host several times its size, which should not be spent on a plan that is then refused.
// Only allocating shows a driver's limit for one array, so the largest is tried first.
void require_room(clstream_device* device, const Sheet& sheet) {
  std::vector<size_t> arrays = arrays_for(sheet);
  require_fit(device, {"the test of a kernel", std::reduce(arrays.begin(), arrays.end()), sheet.point_bytes()});
  std::ranges::sort(arrays, std::greater{});
  std::vector<Buffer<std::byte>> claimed;
  claimed.reserve(arrays.size());
  for (const size_t points : arrays) claimed.emplace_back(points * sheet.point_bytes(), device);
}

Buffer<int> identity_map(clstream_device* device, const Sheet& sheet, Access access) {
  if (access.form != Form::mapped && access.form != Form::mirrored) return {};
  std::vector<int> rows(sheet.points() / access.width);
  std::iota(rows.begin(), rows.end(), 0);
  return Buffer(rows, device);
}

template <class Real>
size_t count_wrong_points(SweepMaker* make, clstream_device* device, const Sheet& sheet, Access from, Access to) {
  using Point = std::complex<Real>;
  require_room(device, sheet);
  const std::vector<Complex> line = random_phases(sheet.length, 1);
  const std::vector<Complex> weights = random_phases(sheet.lines, 2);
  const Stream stream("fft planning", 0, device);
  const Buffer<Point> data(sheet.points(), device);
  for_each_parcel<Point>(sheet, line, weights, [&](size_t first, const std::vector<Point>& points) {
    data.subspan(first, points.size()).upload(points, stream);
  });

  const Buffer from_map = identity_map(device, sheet, from);
  const Buffer to_map = identity_map(device, sheet, to);
  Scratch call(device, stream.get());
  make(device, sheet, from, to)
      ->run(call, Direction::forward, {data.data(), {0, from.width, 1}, from_map.data()},
            {data.data(), {0, to.width, 1}, to_map.data()}, 1);

  const auto n = static_cast<double>(sheet.length);
  const double tolerance = 16 * std::numeric_limits<Real>::epsilon() * std::sqrt(n) * std::log2(2 * n);
  size_t wrong = 0;
  for_each_parcel<Complex>(sheet, host_transform(line), weights,
                           [&](size_t first, const std::vector<Complex>& expected) {
                             const std::vector<Point> found = data.subspan(first, expected.size()).to_vector(stream);
                             for (size_t i = 0; i < found.size(); ++i) {
                               if (!(std::norm(Complex(found[i]) - expected[i]) <= tolerance * tolerance)) ++wrong;
                             }
                           });
  return wrong;
}

// The real forms hold only a part of the sheet. The others are tried in the very kernel that the plan will launch.
Access holding_all(Access access) {
  if (access.form == Form::spectrum) return {};
  if (access.form != Form::dense && access.form != Form::mapped && access.form != Form::mirrored)
    access.form = Form::strided;
  return access;
}

// Only the verdict is kept: a sweep holds device memory, which should go with its plan.
void test_once(SweepMaker* make, clstream_device* device, const Sheet& sheet, Access from, Access to) {
  const std::string key = key_of(sheet, from, to) + (make == any_length_sweep ? " any" : "");
  extras::TestedKernels<std::string, bool>::get(device, key, [&] {
    const size_t wrong =
        (sheet.is_double ? count_wrong_points<double> : count_wrong_points<float>)(make, device, sheet, from, to);
    if (wrong == 0) return true;
    extras::fail(CLSTREAM_UNSUPPORTED, "the FFT kernel for {} lines of length {} gets {} points wrong on {}",
                 sheet.lines, sheet.length, wrong, device_info(device).name);
  });
}

}  // namespace

std::shared_ptr<const Sweep> tested_sweep(SweepMaker* make, clstream_device* device, const Sheet& sheet, Access from,
                                          Access to) {
  test_once(make, device, sheet, holding_all(from), holding_all(to));
  return make(device, sheet, from, to);
}

}  // namespace clstream::fft
