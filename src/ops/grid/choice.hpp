// Which kernels a call gets, and when they are compiled.
#pragma once

#include "ops/grid/programs.hpp"

namespace clstream::core::grid {

// Tested kernels that serve at least what each scheme does, for a call of so many flops.
std::vector<Kernels> chosen_kernels(Device& device, double flops, const std::vector<Scheme>& wanted);

}  // namespace clstream::core::grid
