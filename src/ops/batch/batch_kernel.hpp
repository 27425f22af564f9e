// One kernel of a family, built and ready to launch.
#pragma once

#include "ops/batch/families/family.hpp"

namespace clstream::core {

Source source_of(Device& device, const Family& family, const Variant& variant, const Tiling& tiling);

struct BatchKernel {
  const Family* family;
  Variant variant;
  Tiling tiling;
  Kernel* kernel;

  // Both throw CLSTREAM_BUILD_FAILED if the driver will not have the kernel. Products can be launched only once.
  BatchKernel(Device& device, const Family& family, const Variant& variant, const Tiling& tiling);
  void launch(Stream& stream, Products& products) const;
};

}  // namespace clstream::core
