// Drivers' compilers have faults, so each batch kernel multiplies a small known batch before it serves.
#pragma once

#include "ops/batch/batch_kernel.hpp"

namespace clstream::core {

// Its test would take too much memory if a block were larger, so such a shape gets no kernel of its own.
bool can_be_tested(Shape shape);

// Both throw CLSTREAM_BUILD_FAILED if the kernel does not build, is not launched, or gives a wrong result.
BatchKernel tested_kernel(Device& device, const Family& family, const Variant& variant, const Tiling& tiling);
// By its smallest any-shape kernel.
void test_family(Device& device, const Family& family, ElementType type);

}  // namespace clstream::core
