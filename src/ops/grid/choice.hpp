// Which kernels a call gets, and when they are compiled.
#pragma once

#include "ops/grid/programs.hpp"
#include "ops/grid/task_list.hpp"

namespace clstream::core::grid {

// Tested kernels that serve at least what each scheme does.
std::vector<Kernels> chosen_kernels(const TaskList& list, const std::vector<Scheme>& wanted);

}  // namespace clstream::core::grid
