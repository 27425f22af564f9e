// Comparing what the device has given with what the program's own code gives.
#pragma once

#include <span>
#include <vector>

#include "base/element.hpp"
#include "ops/rows.hpp"

namespace clstream::core {

// An array that a call writes. A difference counts relative to its largest element, or to the scale if that is larger.
struct Result {
  Rows rows;
  Precision precision = Precision::fp64;
  double scale = 1, tolerance = 1e-10;
};

struct Difference {
  double relative = 0;
  bool is_tolerable = true;

  void include(const Difference& other) {
    relative = std::max(relative, other.relative);
    is_tolerable = is_tolerable && other.is_tolerable;
  }
};

// Of its finite reals.
double largest_magnitude(const Rows& rows, Precision precision);

// The other has no gaps. All that is not finite counts as the same.
Difference difference_between(const Result& result, std::span<const std::byte> other);

// A copy of results as they stand.
class Snapshot {
public:
  explicit Snapshot(std::vector<Result> results);

  void restore() const;
  // Of the results as they stand now.
  [[nodiscard]] Difference difference() const;

private:
  std::vector<Result> results_;
  std::vector<std::vector<std::byte>> copies_;
};

}  // namespace clstream::core
