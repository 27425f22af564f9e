// When a kernel for one shape is worth its compile. A run may meet hundreds of shapes.
#pragma once

#include "ops/batch/products.hpp"

namespace clstream::core {

// What such a kernel would have saved on this batch, where 1 is enough to build it for.
double share_of_own_kernels_price(const Hardware& hardware, const Products& products);

// Whether the batch, with nothing known of any other, looks like a shape in real use.
bool is_large(const Products& products);

}  // namespace clstream::core
