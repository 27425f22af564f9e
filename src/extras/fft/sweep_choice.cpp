// Which kernels a sweep gets, and when they are compiled.
#include <atomic>

#include "background.hpp"
#include "fft/kernel_files.hpp"
#include "suspended_traps.hpp"
#include "sweep.hpp"

namespace clstream::fft {
namespace {

// The kernels that are written for one sheet and its forms.
class OwnKernels {
public:
  OwnKernels(clstream_device* device, const Sheet& sheet, Access from, Access to)
      : device_(device), sheet_(sheet), from_(from), to_(to) {}

  // It may compile.
  std::shared_ptr<const Sweep> get() {
    const std::lock_guard lock(mutex_);
    if (sweep_) return sweep_;
    const SuspendedTraps quiet;
    sweep_ = tested_sweep(sheet_.is_generated() ? generated_sweep : chirp_sweep, device_, sheet_, from_, to_);
    ready_ = sweep_.get();
    check(clstream_cache_add_note(device_, note().c_str()));
    return sweep_;
  }

  [[nodiscard]] const Sweep* if_ready() const { return ready_; }
  [[nodiscard]] bool are_cached() const {
    return detail::made_by<int>(clstream_cache_has_note, device_, note().c_str()) != 0;
  }

private:
  [[nodiscard]] std::string note() const { return key_of(sheet_, from_, to_) + std::string(kernel_files::access_cl); }

  clstream_device* device_;
  Sheet sheet_;
  Access from_, to_;
  extras::Mutex mutex_;
  std::shared_ptr<const Sweep> sweep_;
  std::atomic<const Sweep*> ready_ = nullptr;
};

// On so many, the any-length kernel loses a CPU's core 1 s against 3 s for a compile, and a GPU 30 ms against 250 ms.
// The compile serves later runs too.
size_t points_worth_a_compile(clstream_device* device) {
  return device_info(device).is_gpu != 0 ? 1'000'000'000 : 50'000'000;
}

// The any-length kernel serves until a compile is likely to pay.
class InterimSweep : public Sweep {
public:
  InterimSweep(clstream_device* device, const Sheet& sheet, Access from, Access to, std::shared_ptr<OwnKernels> own)
      : Sweep(sheet, from, to, 0),
        interim_(tested_sweep(any_length_sweep, device, sheet, from, to)),
        own_(std::move(own)),
        price_(points_worth_a_compile(device)) {}

private:
  void run_at_once(Scratch& call, const Sheets& sheets) const override {
    // The two round differently, so reproducible bits must not depend on which is ready.
    const Sweep* const own = extras::is_reproducible() ? own_->get().get() : own_->if_ready();
    (own != nullptr ? *own : *interim_)
        .run(call, sheets.direction, sheets.from, sheets.to, sheets.count, sheets.period);
    const size_t points = sheets.count * sheet_.points();
    const size_t before = points_done_.fetch_add(points);
    if (before < price_ && before + points >= price_)
      extras::build_in_background("the slower any-length FFT kernel stays", [own = own_] { own->get(); });
  }

  std::shared_ptr<const Sweep> interim_;
  std::shared_ptr<OwnKernels> own_;
  size_t price_;
  mutable std::atomic<size_t> points_done_ = 0;
};

}  // namespace

std::shared_ptr<const Sweep> sweep_for(clstream_device* device, Sheet sheet, Access from, Access to) {
  if (sheet.lines == 1 || sheet.length == 1) sheet.interleaved = false;
  const std::string_view specialize = detail::made_by<const char*>(clstream_setting_specialize);
  const auto own = std::make_shared<OwnKernels>(device, sheet, from, to);
  if (specialize == "always" || !fits_any_length_sweep(device, sheet)) return own->get();
  if (specialize == "never") return tested_sweep(any_length_sweep, device, sheet, from, to);
  if (extras::is_reproducible() || own->are_cached()) return own->get();
  try {
    return std::make_shared<InterimSweep>(device, sheet, from, to, own);
  } catch (const Error& error) {
    if (!extras::is_fault_of_kernel(error.status())) throw;
  }
  return own->get();
}

}  // namespace clstream::fft
