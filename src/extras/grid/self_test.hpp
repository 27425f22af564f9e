// No kernel serves before it has matched a direct sum on its device.
#pragma once

#include "grid/programs.hpp"

namespace clstream::grid {

// Those of each variant or, if they do not build or are wrong, the general ones. Throws if those fail too.
std::vector<Kernels> tested_kernels(clstream_device* device, const std::vector<Variant>& variants);

// Whether they are likely to come without a compile.
bool is_at_hand(clstream_device* device, Variant variant);

}  // namespace clstream::grid
