// With a rank on every core, each compile holds up the whole job, and several at once hold it up no longer. So when a
// job that will need many kernels starts its drivers, each rank builds another of those that the cache lacks.
#pragma once

#include "runtime/device.hpp"

namespace clstream::core {

void build_own_share_of_kernels(Device& device);

}  // namespace clstream::core
