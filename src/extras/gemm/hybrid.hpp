// A GEMM on host arrays, shared between the system's BLAS and the default device.
#pragma once

#include "gemm/problem.hpp"

namespace clstream::extras {

struct HybridSettings {
  double fixed_share = -1;  // negative if it adapts
  bool reports = false;

  // Throws if a setting is bad.
  static HybridSettings read();
};

// The arguments are valid. Trouble with the device is reported in one line, and the CPU does what is missing.
void multiply_hybrid(const Gemm& gemm, const HybridSettings& settings);

}  // namespace clstream::extras
