// A batch that has been checked and whose pointers are resolved: what a kernel family launches.
#pragma once

#include <algorithm>

#include "ops/batch.hpp"

namespace clstream {

struct Job {
  ElementType type;
  clstream_scalar alpha{1, 0};
  int transposed_up_to = 0;
  Array a, b, c;
  Array records;
  Records layout;           // of those on the device
  Shape smallest, largest;  // bounds on each dimension
  Shape typical;            // roughly the mean of each dimension
  bool scattered = false;   // known to have few neighbours that share a C

  [[nodiscard]] int count() const { return layout.count; }
  [[nodiscard]] bool is_pure() const { return smallest == largest; }
  [[nodiscard]] bool every_b_is_transposed() const { return std::max(largest.n, largest.k) <= transposed_up_to; }
  [[nodiscard]] double flops() const { return count() * type.flops(typical); }
  [[nodiscard]] std::string name() const { return (is_pure() ? largest.name() : "mixed") + " " + type.name(); }
  // How many C offsets may share a bin when records are grouped by C. Only speed depends on it.
  [[nodiscard]] int bin_width() const;
};

// Throws if anything that can be seen from the host is wrong. With CLSTREAM_CHECK it also reads the device's records.
// The caller holds the claim on the stream's workspace until the job is queued.
Job prepare(Stream& stream, const Batch& batch);

}  // namespace clstream
