// Other vendors' compilers, run with no device.
#pragma once

#include <string>
#include <vector>

#include "programs/source.hpp"

namespace clstream::cli {

// What a compiler has made of a kernel.
struct KernelFigures {
  std::string name;
  int lanes = 0;                                            // of a wave, or of an Intel thread
  int registers = 0;                                        // vector registers that it holds
  int waves = 0;                                            // that fit on one SIMD unit at a time
  int spilled_bytes = 0;                                    // of registers that do not fit
  int private_bytes = 0;                                    // of arrays that are not in registers
  int atomic_adds = 0, swaps = 0, matrix_instructions = 0;  // in its code
};

struct OfflineBuild {
  bool succeeded = false;
  std::string log;
  std::vector<KernelFigures> kernels;  // none for a target that stands for a whole vendor
};

// For nvptx, amdgpu, spir, or one of AMD's gfx targets.
OfflineBuild build_with_clang(const std::string& program, const core::Source& source, const std::string& target);
// For Intel's pvc.
OfflineBuild build_with_ocloc(const std::string& program, const core::Source& source, const std::string& target);

}  // namespace clstream::cli
