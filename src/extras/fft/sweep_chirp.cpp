// Sweeps of any length, by Bluestein's method: see Chirp.
#include "fft/kernel_files.hpp"
#include "on_host.hpp"
#include "sweep.hpp"

namespace clstream::fft {
namespace {

class ChirpSweep : public Sweep {
public:
  ChirpSweep(clstream_device* device, const Sheet& sheet, Access from, Access to, const Chirp& chirp)
      : Sweep(sheet, from, to, chirp.filter.size() * sheet.lines * sheet.point_bytes()),
        longer_{chirp.filter.size(), sheet.lines, sheet.interleaved, sheet.is_double},
        transform_(sweep_for(device, longer_)),
        program_(build_with_access(
            device, sheet, from, to, kernel_files::chirp_cl,
            {fmt::format("PADDED={}u", longer_.length), fmt::format("INTERLEAVED={:d}", sheet.interleaved)})),
        chirp_(in_precision_of(sheet, chirp.factors, device)),
        filter_(in_precision_of(sheet, chirp.filter, device)) {}

private:
  void run_at_once(Scratch& call, const Sheets& sheets) const override {
    const Array longer{call.room(sheets.count * scratch_per_sheet_, longer_lines), {longer_.points()}};
    const clstream_grid grid{{longer_.points(), 1, sheets.count}, {64, 1, 1}};
    launch(call, pad_, grid, sheets, chirp_, longer.data);
    transform_->run(call, Direction::forward, longer, longer, sheets.count);
    convolve_.launch(call.stream(), grid, filter_, longer.data);
    transform_->run(call, Direction::backward, longer, longer, sheets.count);
    launch(call, crop_, grid, sheets, chirp_, longer.data);
  }

  Sheet longer_;
  std::shared_ptr<const Sweep> transform_;
  Program program_;
  Kernel pad_ = program_.kernel("chirp_and_pad");
  Kernel convolve_ = program_.kernel("convolve");
  Kernel crop_ = program_.kernel("chirp_and_crop");
  Buffer<std::byte> chirp_, filter_;
};

}  // namespace

std::unique_ptr<const Sweep> chirp_sweep(clstream_device* device, const Sheet& sheet, Access from, Access to) {
  return std::make_unique<ChirpSweep>(device, sheet, from, to, Chirp(sheet.length));
}

}  // namespace clstream::fft
