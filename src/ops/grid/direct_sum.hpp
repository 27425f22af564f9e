// What the kernels should give for a sample, by a sum over each task's points on the host.
#pragma once

#include "ops/grid/sample.hpp"

namespace clstream::core::grid {

// Of the plain product a b.
struct Results {
  explicit Results(const Sample& sample);

  Grids grids;
  std::vector<double> blocks, forces, virial;
};

Results direct_sum(const Sample& sample, const std::vector<double>& density, const Grids& potential);

// Up to rounding, measured by the largest value.
bool agree(const std::vector<double>& found, const std::vector<double>& expected);

}  // namespace clstream::core::grid
