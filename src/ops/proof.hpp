// Drivers' compilers have faults, so each batch kernel multiplies a small known batch before it serves.
#pragma once

#include "ops/family.hpp"

namespace clstream {

// Throws CLSTREAM_BUILD_FAILED if the kernel does not build, or gives a wrong result.
Plan proven_plan(Device& device, const Family& family, const Variant& variant, const Tiling& tiling);

}  // namespace clstream
