// No kernel serves before it has matched a direct sum on its device.
#pragma once

#include "grid/programs.hpp"

namespace clstream::grid {

// Those of the variant or, if they do not build or are wrong, the general ones. Throws if those fail too.
Kernels tested_kernels(clstream_device* device, Variant variant);

}  // namespace clstream::grid
