#include "sweep.hpp"

#include <algorithm>

#include "fft/kernel_files.hpp"
#include "tested_kernels.hpp"

namespace clstream::fft {
namespace {

constexpr size_t most_sheets_per_launch = 1 << 15;  // GPUs count groups of the third dimension in 16 bits
constexpr size_t scratch_bytes_wanted = 256 << 20;

size_t element_bytes(const Sheet& sheet, Access access) {
  return sheet.point_bytes() / (access.form == Form::real || access.form == Form::pairs ? 2 : 1);
}

}  // namespace

Program build_with_access(clstream_device* device, const Sheet& sheet, Access from, Access to,
                          const std::string& kernels, std::vector<std::string> defines) {
  const auto define = [](const char* name, auto value) { return fmt::format("{}={}u", name, size_t(value)); };
  defines.insert(defines.end(),
                 {define("IS_DOUBLE", sheet.is_double), define("LENGTH", sheet.length), define("LINES", sheet.lines),
                  define("GENERATED_LINES", sheet.is_generated() ? sheet.generated_lines() : sheet.lines),
                  define("FROM_FORM", from.form), define("FROM_WIDTH", from.width), define("TO_FORM", to.form),
                  define("TO_WIDTH", to.width)});
  return extras::program_of({kernel_files::common_h, kernel_files::access_cl, kernels},
                            {.defines = defines, .device = device});
}

Buffer<std::byte> in_precision_of(const Sheet& sheet, const std::vector<Complex>& values, clstream_device* device) {
  if (sheet.is_double) return Buffer<std::byte>(std::as_bytes(std::span(values)), device);
  const std::vector<std::complex<float>> rounded(values.begin(), values.end());
  return Buffer<std::byte>(std::as_bytes(std::span(rounded)), device);
}

std::string key_of(const Sheet& sheet, Access from, Access to) {
  return fmt::format("{} {} {} {} {} {} {} {}", sheet.length, sheet.lines, sheet.interleaved, sheet.is_double,
                     int(from.form), from.width, int(to.form), to.width);
}

Sweep::Sweep(const Sheet& sheet, Access from, Access to, size_t scratch_per_sheet)
    : sheet_(sheet),
      scratch_per_sheet_(scratch_per_sheet),
      from_bytes_(element_bytes(sheet, from)),
      to_bytes_(element_bytes(sheet, to)) {}

void Sweep::run(Scratch& call, Direction direction, Array from, Array to, size_t sheets, size_t period) const {
  const size_t affordable = scratch_bytes_wanted / std::max<size_t>(scratch_per_sheet_, 1);
  const size_t periods = std::max<size_t>(std::min({most_sheets_per_launch, affordable, sheets}) / period, 1);
  for (size_t done = 0; done < sheets; done += periods * period) {
    run_at_once(call, {direction, from, to, std::min(periods * period, sheets - done), period});
    from.data = advanced(from.data, periods * from.steps.sheet * from_bytes_);
    to.data = advanced(to.data, periods * to.steps.sheet * to_bytes_);
  }
}

}  // namespace clstream::fft
