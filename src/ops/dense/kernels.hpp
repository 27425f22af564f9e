// The kernels of kernels/dense for one type on one device.
#pragma once

#include "base/element.hpp"
#include "programs/kernel.hpp"

namespace clstream::core::dense {

struct Kernels {
  ElementType type;
  int lanes;  // the work-items that run down a column together
  int block;  // the largest order of a triangle that one launch takes
  Kernel &copy_picked, &find_largest;
  Kernel &factor_block, &substitute;
  Kernel &update_column, &multiply_column, &reflect_column;
  Kernel &find_roots, &fit_weights, &form_mixing, &mix_small, &read_ends, &place_vectors;
};

// One of their two programs. Together they would take longer to compile than any other that a job waits for.
Source triangles_source(const Device& device, ElementType type);
// Built and tested once, as are the GEMM's that go with them.
const Kernels& kernels_for(Device& device, ElementType type);

}  // namespace clstream::core::dense
