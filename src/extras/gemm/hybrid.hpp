// A GEMM on host arrays, shared between the system's BLAS and the default device.
#pragma once

#include <atomic>

#include "gemm/problem.hpp"

namespace clstream::extras {

struct HybridSettings {
  double fixed_share = -1;  // negative if it adapts
  bool reports = false;

  // Throws if a setting is bad.
  static HybridSettings read();
};

// Hears of the first trouble with the device, in place of the line that is otherwise printed.
inline std::atomic<void (*)(const char* cause)> on_gemm_trouble;

// The arguments are valid. After trouble with the device, the CPU does what is missing. Returns the device's share.
double multiply_hybrid(const Gemm& gemm, const HybridSettings& settings);

}  // namespace clstream::extras
