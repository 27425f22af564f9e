// Which kernels a call gets, and when they are compiled.
#pragma once

#include "grid/programs.hpp"
#include "grid/task_list.hpp"

namespace clstream::grid {

// Tested kernels that serve at least what each variant does.
std::vector<Kernels> chosen_kernels(const TaskList& list, const std::vector<Variant>& wanted);

}  // namespace clstream::grid
