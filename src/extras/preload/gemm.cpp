// The part `blas`: what becomes of the GEMMs that the preloaded library catches.
#include "gemm/balance.hpp"
#include "gemm/blas.hpp"
#include "gemm/hybrid.hpp"
#include "gemm/on_host.hpp"
#include "preload/job.hpp"

namespace clstream::preload {
namespace {

using extras::HybridSettings;

// A program may make millions of smaller calls, each of which a trip to the device would slow a hundredfold.
constexpr double least_forced_flops = 1e6;

void report_trouble(const char* cause) { job().report_failure(job().ledger.gemm, "GEMM", cause, !has_usable_device()); }

// BLAS has no way to return an error, so a bad setting costs only the device.
HybridSettings gemm_settings() try {
  extras::on_gemm_trouble = report_trouble;
  return HybridSettings::read();
} catch (const std::exception& error) {
  job().report_failure(job().ledger.gemm, "GEMM", error.what(), true);
  return {.fixed_share = 0};
}

void offer_to_device(const extras::Gemm& gemm) {
  static const HybridSettings given = gemm_settings();
  Tally& tally = job().ledger.gemm;
  HybridSettings settings = given;
  if (given.fixed_share < 0 && job().blas == Mode::forced && gemm.flops() >= least_forced_flops)
    settings.fixed_share = 1;
  if (multiply_hybrid(gemm, settings) > 0) return job().count_offloaded(tally);
  if (settings.fixed_share == 0) return tally.note(Reason::setting);
  if (settings.fixed_share < 0 && extras::Balance::is_trifle(gemm)) return tally.note(Reason::too_small);
  tally.count_kept(Reason::cpu_is_faster);
}

}  // namespace
}  // namespace clstream::preload

void clstream::extras::serve_caught(const Gemm& gemm) {
  preload::job().blas == preload::Mode::off ? multiply_with_blas(gemm) : preload::offer_to_device(gemm);
}
