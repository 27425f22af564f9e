// Sweeps by VkFFT's kernels.
#include "ops/fft/sweep.hpp"

namespace clstream::core::fft {
namespace {

size_t find_in(const std::string& source, std::string_view text, size_t start) {
  const size_t found = source.find(text, start);
  if (found == std::string::npos)
    fail(CLSTREAM_BUILD_FAILED, "this version of VkFFT writes kernels of an unknown form, without \"{}\"", text);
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
std::string with_registers_for(const GeneratedPass& pass, std::string source) {
  if (pass.group[0] * pass.group[1] > 512) return source;
  return source.insert(find_in(source, "void VkFFT_main", 0), "MANY_REGISTERS ");
}

class GeneratedSweep : public Sweep {
public:
  GeneratedSweep(Device& device, const LineSet& set, Access from, Access to) : Sweep(set, from, to) {
    if (set.length == 1) {
      Kernel& copy = kernel_of(device, source_with_access(nullptr, set, from, to), "copy_points");
      passes_.push_back({&copy, Range::covering(set.lines, 64), {}});
      return;
    }
    const std::vector<GeneratedPass> all = generate_passes(device.hardware(), set);
    for (const GeneratedPass& pass : all)
      add_pass(device, pass, &pass == &all.front() ? from : Access{}, &pass == &all.back() ? to : Access{});
    if (passes_.size() > 1) scratch_per_set_ = set.points() * set.point_bytes();
  }

private:
  struct Pass {
    Kernel* kernel;
    Range range;
    Buffer<std::byte> twiddles;
  };

  void add_pass(Device& device, const GeneratedPass& pass, Access from, Access to) {
    Source source = source_with_access(nullptr, set_, from, to);
    source.name = "VkFFT";
    source.text += with_registers_for(pass, redirected(pass.source));
    passes_.push_back({&kernel_of(device, source, "VkFFT_main"), Range::covering(pass.items, pass.group),
                       Buffer(pass.twiddles, device)});
  }

  void run_at_once(Scratch& scratch, const Launch& launch) const override {
    const Side between{passes_.size() > 1 ? scratch.room(launch.count * scratch_per_set_, between_passes) : Region{},
                       {set_.points()}};
    for (const Pass& pass : passes_) {
      Launch step = launch;
      if (&pass != &passes_.front()) step.from = between;
      if (&pass != &passes_.back()) step.to = between;
      enqueue(scratch, *pass.kernel, pass.range, step, pass.twiddles);
    }
  }

  std::vector<Pass> passes_;
};

}  // namespace

std::unique_ptr<const Sweep> generated_sweep(Device& device, const LineSet& set, Access from, Access to) {
  return std::make_unique<GeneratedSweep>(device, set, from, to);
}

}  // namespace clstream::core::fft
