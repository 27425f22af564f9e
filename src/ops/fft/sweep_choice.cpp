// Which kernels a sweep gets, and when they are compiled.
#include "ops/fft/sweep.hpp"
#include "programs/cache.hpp"
#include "programs/candidate.hpp"
#include "tables.h"

namespace clstream::core::fft {
namespace {

using OwnKernels = Candidate<std::shared_ptr<const Sweep>>;

// Only VkFFT knows the sources, and it is slow to ask. So an empty entry tells that they have been built.
std::string key_of_own_kernels(const Device& device, const LineSet& set, Access from, Access to) {
  return cache_key(device.hardware(), {"built", key_of(set, from, to), embedded_file("fft/access.cl")});
}

std::unique_ptr<const Sweep> generated_or_refused(Device& device, const LineSet& set, Access from, Access to) {
  if constexpr (CLSTREAM_HAS_VKFFT) return generated_sweep(device, set, from, to);
  fail(CLSTREAM_UNSUPPORTED, "a line of {} points does not fit the local memory of {}, and this build has no VkFFT",
       set.length, device.hardware().name);
}

// By kernels that are written for one set and its forms.
std::shared_ptr<const Sweep> own_sweep(Device& device, const LineSet& set, Access from, Access to) {
  const TrapsSuspended quiet;  // VkFFT's arithmetic would set them off
  auto sweep = tested_sweep(set.is_generated() ? generated_or_refused : chirp_sweep, device, set, from, to);
  const std::string key = key_of_own_kernels(device, set, from, to);
  if (!cache_load(key)) cache_store(key, "");
  return sweep;
}

// On so many, the any-length kernel loses a CPU's core 1 s against 3 s for a compile, and a GPU 30 ms against 250 ms.
// The compile serves later runs too.
double points_worth_a_compile(const Device& device) { return device.hardware().is_gpu() ? 1e9 : 5e7; }

// The any-length kernel serves until a compile is likely to pay.
class InterimSweep : public Sweep {
public:
  InterimSweep(Device& device, const LineSet& set, Access from, Access to)
      : Sweep(set, from, to),
        interim_(tested_sweep(any_length_sweep, device, set, from, to)),
        own_(std::make_shared<OwnKernels>(
            OwnKernels::Recipe{.build_and_test = [=, &device] { return own_sweep(device, set, from, to); },
                               .warning = "the slower any-length FFT kernel stays:"})) {}

private:
  void run_at_once(Scratch& scratch, const Launch& launch) const override {
    // The two round differently, so reproducible bits must not depend on which is ready.
    const bool has_own = is_reproducible() || (own_->is_tried() && own_->works());
    const Sweep& sweep = has_own ? *own_->first_working().kernels() : *interim_;
    sweep.run(scratch, launch.direction, launch.from, launch.to, launch.count, launch.period);
    const auto points = static_cast<double>(launch.count * set_.points());
    if (!has_own) own_->note_missed(points / points_worth_a_compile(scratch.stream().device()));
  }

  std::shared_ptr<const Sweep> interim_;
  std::shared_ptr<OwnKernels> own_;
};

}  // namespace

std::shared_ptr<const Sweep> sweep_for(Device& device, LineSet set, Access from, Access to) {
  if (set.lines == 1 || set.length == 1) set.interleaved = false;
  const std::string_view specialize = CLSTREAM_HAS_VKFFT ? settings().specialize.c_str() : "never";
  if (specialize == "always" || !fits_any_length_sweep(device, set)) return own_sweep(device, set, from, to);
  if (specialize == "never") return tested_sweep(any_length_sweep, device, set, from, to);
  std::shared_ptr<const Sweep> interim;
  if (!is_reproducible() && !cache_load(key_of_own_kernels(device, set, from, to)))
    kernel_failure_in([&] { interim = std::make_shared<InterimSweep>(device, set, from, to); });
  return interim ? interim : own_sweep(device, set, from, to);
}

}  // namespace clstream::core::fft
