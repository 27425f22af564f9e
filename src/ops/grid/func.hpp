// The functions of two primitives, as sums of products of plain ones.
#pragma once

#include <vector>

#include "kernels/grid/records.h"

namespace clstream::core::grid {

// The most that a function, or its forces and virial, add to a task's degree.
constexpr int most_added_degree = 4;

struct Func {
  // Throws if the code is unknown.
  explicit Func(int code);

  int code;
  std::vector<Product> products;
  int added_degree = 0;
};

}  // namespace clstream::core::grid
