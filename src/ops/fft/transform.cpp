#include "ops/fft/transform.hpp"

#include <algorithm>
#include <numeric>

namespace clstream::core::fft {
namespace {

// A long 1D batch is cut into sets, which bounds the time and memory that planning takes.
constexpr size_t set_points_wanted = 1 << 22;
constexpr size_t most_lines_per_set = 1 << 15;

size_t checked_count(int count) {
  require(count > 0, "a plan cannot be for {} transforms", count);
  return count;
}

// Gives a single sequence the distance of a dense batch, whatever the caller wrote.
std::pair<size_t, size_t> checked_layout(clstream_fft_layout layout, size_t length, size_t count, const char* role) {
  require(layout.stride > 0, "{} has the stride {}, which is not positive", role, layout.stride);
  if (count == 1) return {layout.stride, layout.stride * length};
  require(layout.distance > 0, "{} has the distance {}, which is not positive", role, layout.distance);
  const int unit = std::gcd(layout.stride, layout.distance);
  require(std::cmp_greater_equal(layout.distance / unit, length) || std::cmp_greater_equal(layout.stride / unit, count),
          "{} has {} sequences of {} elements, which share elements with the stride {} and the distance {}", role,
          count, length, layout.stride, layout.distance);
  return {layout.stride, layout.distance};
}

}  // namespace

Transform::Transform(const Target& target, int length, int count, clstream_fft_layout signal,
                     clstream_fft_layout spectrum)
    : target_(target) {
  const size_t n = checked_length(length);
  const size_t half = target.spectrum_length(n);
  const size_t total = checked_count(count);
  const auto [stride, distance] = checked_layout(signal, n, total, "the signal");
  const auto [k_stride, k_distance] = checked_layout(spectrum, half, total, "the spectrum");
  signal_ = {"the signal", (n - 1) * stride + (total - 1) * distance + 1, target.type.bytes()};
  spectrum_ = {"the spectrum", (half - 1) * k_stride + (total - 1) * k_distance + 1, target.complex_bytes()};
  if (!target.type.is_real() && (stride != k_stride || distance != k_distance)) obstacle_to_in_place_ = "equal layouts";
  if (target.type.is_real() && (stride != 1 || k_stride != 1 || (total > 1 && distance != 2 * k_distance)))
    obstacle_to_in_place_ = "strides of 1, and a signal distance of twice the spectrum's";
  for (const Extent& extent : {signal_, spectrum_}) require_fit(target.device, extent);

  const size_t per_set = std::min({total, most_lines_per_set, std::max<size_t>(set_points_wanted / n, 1)});
  const size_t rest = total % per_set;
  add_lines({n, per_set, total / per_set, 0, stride, distance, k_stride, k_distance});
  if (rest > 0) add_lines({n, rest, 1, total - rest, stride, distance, k_stride, k_distance});
}

Transform::Transform(const Target& target, int flags, const int* sizes, int count) : target_(target) {
  const bool padded = flags == CLSTREAM_FFT_PADDED;
  require(flags == 0 || (padded && target.type.is_real()),
          "the flags are {}, but a 3D plan takes only CLSTREAM_FFT_PADDED, if it is real", flags);
  const auto [nx, ny, nz] = checked_sizes(sizes);
  const size_t grids = checked_count(count);
  const size_t half = target.spectrum_length(nx);
  const size_t pitch = padded ? 2 * half : nx;
  signal_ = {"the signal", pitch * ny * nz * grids, target.type.bytes()};
  spectrum_ = {"the spectrum", half * ny * nz * grids, target.complex_bytes()};
  if (target.type.is_real() && !padded) obstacle_to_in_place_ = "CLSTREAM_FFT_PADDED";
  for (const Extent& extent : {signal_, spectrum_}) require_fit(target.device, extent);

  add_lines({nx, ny * nz, grids, 0, 1, pitch, 1, half});
  add_spectrum_axis(ny, half, nz * grids);
  add_spectrum_axis(nz, half * ny, grids);
  backward_needs_work_ = target.type.is_real() && backward_.size() > 1;
  if (backward_needs_work_) ignore_imaginary_parts_of_own_mirrors(nx, ny, nz);
}

void Transform::add_lines(const Lines& lines) {
  const size_t n = lines.length;
  const bool is_dense = !target_.type.is_real() && lines.signal_stride == 1 && lines.spectrum_stride == 1 &&
                        lines.signal_distance == n && lines.spectrum_distance == n;
  // Neighbouring work-items should touch neighbouring elements.
  const bool interleaved = !target_.type.is_real() && lines.per_set > 1 && lines.signal_distance < lines.signal_stride;
  const auto steps = [&](size_t stride, size_t distance) {
    return Steps{lines.per_set * distance, interleaved ? stride : distance, interleaved ? distance : stride};
  };
  const Steps signal = steps(lines.signal_stride, lines.signal_distance);
  const Steps spectrum = steps(lines.spectrum_stride, lines.spectrum_distance);
  const size_t signal_start = lines.first * lines.signal_distance * signal_.element_bytes;
  const size_t spectrum_start = lines.first * lines.spectrum_distance * spectrum_.element_bytes;

  const LineSet set{n, lines.per_set, interleaved, target_.type.is_double()};
  const Access complex = is_dense ? Access{} : Access{Form::strided, interleaved ? lines.per_set : n};
  const Access of_signal = target_.type.is_real() ? Access{Form::real, n} : complex;
  const Access of_spectrum = target_.type.is_real() ? Access{Form::half, n} : complex;
  const auto there = sweep_for(target_.device, set, of_signal, of_spectrum);
  const auto back = target_.type.is_real() ? sweep_for(target_.device, set, of_spectrum, of_signal) : there;
  forward_.push_back({there, {input, signal, signal_start}, {output, spectrum, spectrum_start}, lines.sets});
  backward_.push_back({back, {input, spectrum, spectrum_start}, {output, signal, signal_start}, lines.sets});
}

// Forward it comes after all stages so far, and backward before them.
void Transform::add_spectrum_axis(size_t length, size_t lines, size_t sets) {
  if (length == 1) return;
  const auto sweep = sweep_for(target_.device, {length, lines, true, target_.type.is_double()});
  const Steps steps{length * lines};
  forward_.push_back({sweep, {output, steps}, {output, steps}, sets});
  backward_.front().from.place = work;
  backward_.insert(backward_.begin(), {sweep, {input, steps}, {work, steps}, sets});
}

// The first stage backward must drop them. Later they would cancel only to rounding, and not at all if not finite.
void Transform::ignore_imaginary_parts_of_own_mirrors(size_t nx, size_t ny, size_t nz) {
  const auto middle_of = [](size_t length) { return length % 2 == 0 ? length / 2 : 0; };
  const size_t half = target_.spectrum_length(nx);
  const size_t rows = nz > 1 ? ny : 1;
  Stage& first = backward_.front();
  first.sweep =
      sweep_for(target_.device, {nz > 1 ? nz : ny, half * rows, true, target_.type.is_double()}, {Form::spectrum});
  first.from.steps.column = middle_of(nx);
  first.from.steps.row = half * middle_of(rows);
}

void Transform::run(Stream& stream, Direction direction, const void* from, void* to) const {
  const bool is_forward = direction == Direction::forward;
  const Extent& from_extent = is_forward ? signal_ : spectrum_;
  const Extent& to_extent = is_forward ? spectrum_ : signal_;
  const Region source = locate_elements(target_.device, from, from_extent);
  const Region result = locate_elements(target_.device, to, to_extent);
  if (from != to) require_apart(from, from_extent, to, to_extent);
  require(from != to || obstacle_to_in_place_.empty(), "to work in place, the plan needs {}", obstacle_to_in_place_);

  const bool has_scratch = !is_forward && backward_needs_work_ && from != to;
  Scratch scratch(stream);
  const std::array places{source, has_scratch ? scratch.room(spectrum_.bytes(), whole_planes) : result, result};
  const auto side = [&](const Operand& operand) {
    return Side{places[operand.place].advanced(operand.first_byte), operand.steps};
  };
  for (const Stage& stage : is_forward ? forward_ : backward_)
    stage.sweep->run(scratch, direction, side(stage.from), side(stage.to), stage.sets);
}

}  // namespace clstream::core::fft
