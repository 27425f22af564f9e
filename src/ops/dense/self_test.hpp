// Whether the dense kernels work on their device.
#pragma once

#include "ops/dense/kernels.hpp"

namespace clstream::core::dense {

bool solve_rightly(const Kernels& kernels, Stream& stream);

}  // namespace clstream::core::dense
