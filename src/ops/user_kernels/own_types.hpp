// Only the compiler knows what a typedef or a struct is, so a kernel that is added to the user's source asks it.
#pragma once

#include "ops/user_kernels/signature.hpp"

namespace clstream::core {

// Fills in the size, the kind and the numbers of each parameter, as far as they can be had.
void describe_own_types(Device& device, const Source& source, std::span<KernelParameter* const> parameters);

}  // namespace clstream::core
