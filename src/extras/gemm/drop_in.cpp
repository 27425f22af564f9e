// libclstream-blas: each GEMM of the program is shared between the device and the next BLAS.
#include <cstdio>

#include "gemm/blas.hpp"
#include "gemm/hybrid.hpp"

namespace clstream::extras {
namespace {

// BLAS has no way to return an error, so a bad setting costs only the device.
HybridSettings settings_or_cpu() try { return HybridSettings::read(); } catch (const std::exception& error) {
  std::fprintf(stderr, "clstream: GEMMs run on the CPU: %s\n", error.what());
  return {.fixed_share = 0};
}

}  // namespace

void serve_caught(const Gemm& gemm) {
  static const HybridSettings settings = settings_or_cpu();
  multiply_hybrid(gemm, settings);
}

}  // namespace clstream::extras
