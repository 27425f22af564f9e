// The one place that chooses a batch's kernel.
#pragma once

#include "ops/batch/batch_kernel.hpp"

namespace clstream::core {

// Before any self-test.
const Family& best_family(const Device& device, ElementType type);
const Family& family_for(Device& device, ElementType type);
// That one, unless the portable family suits the shape better.
const Family& family_for(Device& device, ElementType type, Shape typical);

// Builds and tests the any-shape kernel that batches like this one start with.
void build_any_shape_kernel(Device& device, const Variant& like);

// Launches the first kernel that is there and works, of the shape's own, the family's any-shape one and the portable
// one. Returns null if the driver has refused the launch. Then C is untouched, and a new attempt will get the next
// kernel.
const BatchKernel* launch_best_kernel(Stream& stream, Products& products);

}  // namespace clstream::core
