#include "ops/fft/sweep.hpp"

#include <algorithm>

#include "programs/cache.hpp"

namespace clstream::core::fft {
namespace {

constexpr size_t most_sets_per_launch = 1 << 15;  // GPUs count groups of the third dimension in 16 bits
constexpr size_t scratch_bytes_wanted = 256 << 20;

}  // namespace

Source source_with_access(const char* file, const LineSet& set, Access from, Access to) {
  Source source = file != nullptr ? Source::embedded(file, std::array{"access.cl"}) : Source::embedded("fft/access.cl");
  const auto define = [&](const char* name, auto value) { source.define(name, fmt::format("{}u", size_t(value))); };
  define("IS_DOUBLE", set.is_double);
  define("LENGTH", set.length);
  define("LINES", set.lines);
  define("GENERATED_LINES", set.is_generated() ? set.generated_lines() : set.lines);
  define("FROM_FORM", from.form);
  define("FROM_WIDTH", from.width);
  define("TO_FORM", to.form);
  define("TO_WIDTH", to.width);
  return source;
}

Buffer<std::byte> in_precision_of(const LineSet& set, const std::vector<Complex>& values, Device& device) {
  if (set.is_double) return {std::as_bytes(std::span(values)), device};
  const std::vector<std::complex<float>> rounded(values.begin(), values.end());
  return {std::as_bytes(std::span(rounded)), device};
}

std::string key_of(const LineSet& set, Access from, Access to) {
  return fmt::format("{} {} {} {} {} {} {} {}", set.length, set.lines, set.interleaved, set.is_double, int(from.form),
                     from.width, int(to.form), to.width);
}

Kernel& Sweep::kernel_of(Device& device, const Source& source, const char* name) {
  fingerprint_ = digest({fingerprint_, source.text, source.options});
  return Kernel::get(device, source, name);
}

size_t Sweep::element_bytes(Access access) const {
  return set_.point_bytes() / (access.form == Form::real || access.form == Form::pairs ? 2 : 1);
}

void Sweep::run(Scratch& scratch, Direction direction, Side from, Side to, size_t sets, size_t period) const {
  const size_t affordable = scratch_bytes_wanted / std::max<size_t>(scratch_per_set_, 1);
  const size_t periods = std::max<size_t>(std::min({most_sets_per_launch, affordable, sets}) / period, 1);
  for (size_t done = 0; done < sets; done += periods * period) {
    run_at_once(scratch, {direction, from, to, std::min(periods * period, sets - done), period});
    from.data = from.data.advanced(periods * from.steps.set * element_bytes(from_));
    to.data = to.data.advanced(periods * to.steps.set * element_bytes(to_));
  }
}

}  // namespace clstream::core::fft
