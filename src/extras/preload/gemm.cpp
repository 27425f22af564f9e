// The part `blas`: what becomes of the GEMMs that the preloaded library catches.
#include <optional>

#include "gemm/balance.hpp"
#include "gemm/blas.hpp"
#include "gemm/hybrid.hpp"
#include "gemm/on_host.hpp"
#include "preload/job.hpp"

// Null in a program without OpenMP.
extern "C" [[gnu::weak]] int omp_in_parallel();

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

// A team of threads that each multiply would queue for the device, and then wait for its last member.
std::optional<Reason> objection_to(const extras::Gemm& gemm) {
  const bool is_forced = job().blas == Mode::forced;
  if (is_forced ? gemm.flops() < least_forced_flops : extras::Balance::is_trifle(gemm)) return Reason::too_small;
  if (!is_forced && omp_in_parallel != nullptr && omp_in_parallel() != 0) return Reason::cpu_is_faster;
  return std::nullopt;
}

const HybridSettings& given_settings() {
  static const HybridSettings given = gemm_settings();
  return given;
}

void offer_to_device(const extras::Gemm& gemm) {
  const HybridSettings& given = given_settings();
  Tally& tally = job().ledger.gemm;
  HybridSettings settings = given;
  if (given.fixed_share < 0 && job().blas == Mode::forced) settings.fixed_share = 1;
  if (multiply_hybrid(gemm, settings) > 0) return job().count_offloaded(tally);
  settings.fixed_share == 0 ? tally.note(Reason::setting) : tally.count_kept(Reason::cpu_is_faster);
}

}  // namespace
}  // namespace clstream::preload

bool clstream::extras::is_left_alone(const Gemm& gemm) {
  using namespace preload;
  if (job().blas == Mode::off) return true;
  const auto objection = given_settings().fixed_share < 0 ? objection_to(gemm) : std::nullopt;
  if (objection) job().ledger.gemm.note(*objection);
  return objection.has_value();
}

void clstream::extras::serve_caught(const Gemm& gemm) { preload::offer_to_device(gemm); }
