// libclstream-blas: each GEMM of the program is shared between the device and the next BLAS.
#include <cstdio>

#include "gemm/balance.hpp"
#include "gemm/blas.hpp"
#include "gemm/hybrid.hpp"

namespace clstream::extras {
namespace {

// BLAS has no way to return an error, so a bad setting costs only the device.
HybridSettings settings_or_cpu() try { return HybridSettings::read(); } catch (const std::exception& error) {
  std::fprintf(stderr, "clstream: GEMMs run on the CPU: %s\n", error.what());
  return {.fixed_share = 0};
}

const HybridSettings& settings() {
  static const HybridSettings read = settings_or_cpu();
  return read;
}

}  // namespace

bool is_left_alone(const Gemm& gemm) {
  return !settings().reports && settings().fixed_share < 0 && Balance::is_trifle(gemm);
}

void serve_caught(const Gemm& gemm) { multiply_hybrid(gemm, settings()); }

}  // namespace clstream::extras
