// Sweeps of any length, by Bluestein's method: see Chirp.
#include "ops/fft/on_host.hpp"
#include "ops/fft/sweep.hpp"

namespace clstream::core::fft {
namespace {

class ChirpSweep : public Sweep {
public:
  ChirpSweep(Device& device, const LineSet& set, Access from, Access to, const Chirp& chirp)
      : Sweep(set, from, to),
        longer_{chirp.filter.size(), set.lines, set.interleaved, set.is_double},
        transform_(sweep_for(device, longer_)),
        chirp_(in_precision_of(set, chirp.factors, device)),
        filter_(in_precision_of(set, chirp.filter, device)) {
    scratch_per_set_ = longer_.points() * set.point_bytes();
    Source source = source_with_access("fft/chirp.cl", set, from, to);
    source.define("PADDED", fmt::format("{}u", longer_.length)).define("INTERLEAVED", set.interleaved);
    pad_ = &kernel_of(device, source, "chirp_and_pad");
    convolve_ = &kernel_of(device, source, "convolve");
    crop_ = &kernel_of(device, source, "chirp_and_crop");
  }

private:
  void run_at_once(Scratch& scratch, const Launch& launch) const override {
    const Side longer{scratch.room(launch.count * scratch_per_set_, longer_lines), {longer_.points()}};
    const Range range = Range::covering({longer_.points(), 1, launch.count}, {64, 1, 1});
    enqueue(scratch, *pad_, range, launch, chirp_, longer.data.buffer());
    transform_->run(scratch, Direction::forward, longer, longer, launch.count);
    convolve_->launch(scratch.stream(), range, filter_, longer.data.buffer());
    transform_->run(scratch, Direction::backward, longer, longer, launch.count);
    enqueue(scratch, *crop_, range, launch, chirp_, longer.data.buffer());
  }

  LineSet longer_;
  std::shared_ptr<const Sweep> transform_;
  Kernel *pad_, *convolve_, *crop_;
  Buffer<std::byte> chirp_, filter_;
};

}  // namespace

std::unique_ptr<const Sweep> chirp_sweep(Device& device, const LineSet& set, Access from, Access to) {
  return std::make_unique<ChirpSweep>(device, set, from, to, Chirp(set.length));
}

}  // namespace clstream::core::fft
