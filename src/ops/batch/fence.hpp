// Keeps a list that only the device has within its arrays. To look at it from the host would mean a wait.
#pragma once

#include "ops/batch/products.hpp"
#include "programs/kernel.hpp"

namespace clstream::core {

class Fence {
public:
  explicit Fence(Device& device);
  // Throws if it does not work.
  static const Fence& of(Device& device);
  // Points the products at a harmless copy of their records, in scratch memory.
  void confine(Scratch& scratch, Products& products) const;

private:
  bool confines_rightly(Stream& stream) const;

  Source source_;
  Kernel& kernel_;
};

}  // namespace clstream::core
