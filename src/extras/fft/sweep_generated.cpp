// Sweeps by VkFFT's kernels.
#include "sweep.hpp"

namespace clstream::fft {
namespace {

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

// With more registers, Intel's cards hold no larger group than this.
std::string with_registers_for(const clstream_grid& grid, std::string source) {
  if (grid.group[0] * grid.group[1] > 512) return source;
  return source.insert(find_in(source, "void VkFFT_main", 0), "MANY_REGISTERS ");
}

struct Pass {
  Kernel kernel;
  clstream_grid grid;
  Buffer<std::byte> twiddles;
};

std::vector<Pass> passes_for(clstream_device* device, const Sheet& sheet, Access from, Access to) {
  std::vector<Pass> passes;
  if (sheet.length == 1) {
    const Program program = build_with_access(device, sheet, from, to, "");
    passes.push_back({program.kernel("copy_points"), {{sheet.lines, 1}, {64, 1, 1}}, {}});
    return passes;
  }
  const std::vector<GeneratedPass> generated = generate_passes(device, sheet);
  for (const GeneratedPass& pass : generated) {
    const std::string source = with_registers_for(pass.grid, redirected(pass.source));
    const Program program = build_with_access(device, sheet, &pass == &generated.front() ? from : Access{},
                                              &pass == &generated.back() ? to : Access{}, source);
    passes.push_back({program.kernel("VkFFT_main"), pass.grid, Buffer(pass.twiddles, device)});
  }
  return passes;
}

class GeneratedSweep : public Sweep {
public:
  GeneratedSweep(const Sheet& sheet, Access from, Access to, std::vector<Pass> passes)
      : Sweep(sheet, from, to, passes.size() > 1 ? sheet.points() * sheet.point_bytes() : 0),
        passes_(std::move(passes)) {}

private:
  void run_at_once(Scratch& call, const Sheets& sheets) const override {
    const Array between{passes_.size() > 1 ? call.room(sheets.count * scratch_per_sheet_, between_passes) : nullptr,
                        {sheet_.points()}};
    for (const Pass& pass : passes_) {
      Sheets step = sheets;
      if (&pass != &passes_.front()) step.from = between;
      if (&pass != &passes_.back()) step.to = between;
      launch(call, pass.kernel, pass.grid, step, pass.twiddles);
    }
  }

  std::vector<Pass> passes_;
};

}  // namespace

std::unique_ptr<const Sweep> generated_sweep(clstream_device* device, const Sheet& sheet, Access from, Access to) {
  return std::make_unique<GeneratedSweep>(sheet, from, to, passes_for(device, sheet, from, to));
}

}  // namespace clstream::fft
