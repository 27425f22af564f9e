// No kernel serves before it has matched a direct sum on its device.
#pragma once

#include "ops/grid/programs.hpp"

namespace clstream::core::grid {

// Throws CLSTREAM_BUILD_FAILED if they do not build or are wrong.
Kernels tested_kernels(Device& device, Scheme scheme);

}  // namespace clstream::core::grid
