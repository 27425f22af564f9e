// Collocation and integration of a whole list, from host arrays to host arrays.
#pragma once

#include <functional>

#include "ops/grid/func.hpp"
#include "ops/grid/programs.hpp"
#include "ops/grid/task_list.hpp"

namespace clstream::core::grid {

// Gives for each scheme kernels that serve at least what it does.
using KernelSource = std::function<std::vector<Kernels>(const std::vector<Scheme>&)>;

// Those that are not wanted are null.
struct Integrals {
  double *blocks = nullptr, *forces = nullptr, *virial = nullptr;

  [[nodiscard]] int derivatives() const { return virial != nullptr ? 2 : (forces != nullptr ? 1 : 0); }
};

// One for each section, for a call that adds so much to the tasks' degrees.
std::vector<Scheme> schemes_for(const TaskList& list, int added_degree);

// The list is not empty. Blocks have list.block_elements.
void collocate(const TaskList& list, const KernelSource& kernels, const Func& func, const double* density,
               double* const* grids);
void integrate(const TaskList& list, const KernelSource& kernels, const Func& func, const double* const* grids,
               const double* density, const Integrals& results);

}  // namespace clstream::core::grid
