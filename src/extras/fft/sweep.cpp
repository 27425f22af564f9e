#include "sweep.hpp"

#include <algorithm>

#include "../entry.hpp"

namespace clstream::fft {

const char* access_source();

namespace {

constexpr size_t most_sheets_per_launch = 1 << 15;  // GPUs count groups of the third dimension in 16 bits
constexpr size_t temporary_bytes_wanted = 256 << 20;

size_t find_in(const std::string& source, std::string_view text, size_t start) {
  const size_t found = source.find(text, start);
  if (found == std::string::npos)
    extras::fail(CLSTREAM_UNSUPPORTED, "this version of VkFFT writes kernels of an unknown form, without \"{}\"", text);
  return found;
}

// Routes the kernel's reads and writes through access.cl. Its own arrays go, so a use that is missed cannot compile.
std::string redirected(std::string source) {
  constexpr std::string_view entry = "VkFFT_main (";
  constexpr std::string_view last_array = " outputs";
  const size_t first = find_in(source, entry, 0) + entry.size();
  source.replace(first, find_in(source, last_array, first) + last_array.size() - first, "ARRAYS");
  for (size_t at = 0; (at = source.find("inputs[", at)) != std::string::npos;) {
    source[find_in(source, "]", at)] = ')';
    source.replace(at, std::size("inputs"), "LOAD(");
  }
  for (size_t at = 0; (at = source.find("outputs[", at)) != std::string::npos;) {
    source.insert(find_in(source, ";", at), ")");
    const size_t bracket = find_in(source, "]", at);
    source.replace(bracket, find_in(source, "=", bracket) + 1 - bracket, ",");
    source.replace(at, std::size("outputs"), "STORE(");
  }
  return source;
}

Program build(clstream_device* device, const Sheet& sheet, Access from, Access to, const std::string& kernel) {
  const auto define = [](const char* name, auto value) { return fmt::format("{}={}u", name, size_t(value)); };
  return Program::from_source(
      access_source() + kernel,
      {.defines = {define("IS_DOUBLE", sheet.is_double), define("LENGTH", sheet.length), define("LINES", sheet.lines),
                   define("GENERATED_LINES", sheet.generated_lines()), define("FROM_FORM", from.form),
                   define("FROM_WIDTH", from.width), define("TO_FORM", to.form), define("TO_WIDTH", to.width)},
       .device = device});
}

size_t element_bytes(const Sheet& sheet, Access access) {
  return sheet.point_bytes() / (access.form == Form::real ? 2 : 1);
}

}  // namespace

Sweep::Sweep(clstream_device* device, const Sheet& sheet, Access from, Access to)
    : device_(device), sheet_(sheet), from_bytes_(element_bytes(sheet, from)), to_bytes_(element_bytes(sheet, to)) {
  if (sheet.length == 1) {
    passes_.push_back({build(device, sheet, from, to, "").kernel("copy_points"), {{sheet.lines, 1}, {64, 1, 1}}, {}});
    return;
  }
  const std::vector<GeneratedPass> generated = generate_passes(device, sheet);
  for (const GeneratedPass& pass : generated) {
    const Program program = build(device, sheet, &pass == &generated.front() ? from : Access{},
                                  &pass == &generated.back() ? to : Access{}, redirected(pass.source));
    passes_.push_back({program.kernel("VkFFT_main"), pass.grid, Buffer(pass.twiddles, device)});
  }
}

void Sweep::run(clstream_stream* stream, Direction direction, Array from, Array to, size_t sheets,
                size_t period) const {
  const size_t sheet_bytes = sheet_.points() * sheet_.point_bytes();
  const bool has_temporary = passes_.size() > 1;
  const size_t wanted = std::min(most_sheets_per_launch, has_temporary ? temporary_bytes_wanted / sheet_bytes : sheets);
  const size_t periods = std::max<size_t>(std::min(wanted, sheets) / period, 1);
  const size_t at_once = periods * period;
  // Each call has its own, so that streams can share the sweep.
  const auto memory = has_temporary ? Buffer<std::byte>(at_once * sheet_bytes, device_) : Buffer<std::byte>();
  const Array temporary{memory.data(), {sheet_.points()}};
  for (size_t done = 0; done < sheets; done += at_once) {
    for (const Pass& pass : passes_) {
      launch(stream, pass, direction, &pass == &passes_.front() ? from : temporary,
             &pass == &passes_.back() ? to : temporary, std::min(at_once, sheets - done), period);
    }
    from.data = advanced(from.data, periods * from.steps.sheet * from_bytes_);
    to.data = advanced(to.data, periods * to.steps.sheet * to_bytes_);
  }
}

void Sweep::launch(clstream_stream* stream, const Pass& pass, Direction direction, const Array& from, const Array& to,
                   size_t sheets, size_t period) const {
  clstream_grid grid = pass.grid;
  grid.items[2] = sheets;
  const auto launch_with = [&](auto sign) {
    pass.kernel.launch(stream, grid, from.data, from.map, from.steps.sheet, from.steps.row, from.steps.column, to.data,
                       to.map, to.steps.sheet, to.steps.row, to.steps.column, static_cast<unsigned>(period), sign,
                       pass.twiddles);
  };
  sheet_.is_double ? launch_with(static_cast<double>(direction)) : launch_with(static_cast<float>(direction));
}

}  // namespace clstream::fft
