// A stack, as a DBCSR that was built for the device hands it over.
#pragma once

#include <clstream/dbcsr.h>

#include <algorithm>
#include <map>
#include <set>

#include "problem.hpp"

inline constexpr int max_kernel_dim = 80;

inline libsmm_acc_data_t dbcsr_type(clstream_type type) { return static_cast<libsmm_acc_data_t>(2 * type - 1); }

// DBCSR uploads B untransposed, and then offers the blocks of each shape for transposing from one long list.
inline void transpose_b(const Problem& problem, const Operands& operands, void* stream) {
  std::map<std::pair<int, int>, std::set<int>> blocks;
  for (const clstream_task& task : problem.tasks) blocks[{task.k, task.n}].insert(task.b);
  std::vector<int> list;
  for (const auto& [shape, offsets] : blocks) list.insert(list.end(), offsets.begin(), offsets.end());
  const OnDevice list_on_device(list);
  int first = 0;
  for (const auto& [shape, offsets] : blocks) {
    const int count = static_cast<int>(offsets.size());
    OK(libsmm_acc_transpose(list_on_device.get(), first, count, operands.b.get(), dbcsr_type(problem.recipe.type),
                            shape.first, shape.second, max_kernel_dim, stream));
    first += count;
  }
}

inline int process_stack(const Problem& problem, const Operands& operands, void* stream, void* c_stream) {
  const Recipe& recipe = problem.recipe;
  std::vector<int> host_stack;
  for (const clstream_task& t : problem.tasks)
    host_stack.insert(host_stack.end(), {t.m, t.n, t.k, t.a + 1, t.b + 1, t.c + 1, 0});
  auto entries = problem.offsets(1);
  std::ranges::reverse(entries);  // the device's stack is in another order than the host's
  const OnDevice device_stack(entries, 1);
  const bool one_shape = recipe.m.size() * recipe.n.size() * recipe.k.size() == 1;
  const int status = libsmm_acc_process(
      host_stack.data(), &device_stack.get()->a, recipe.count, dbcsr_type(recipe.type), operands.a.get(),
      operands.b.get(), operands.c.get(), std::ranges::max(recipe.m), std::ranges::max(recipe.n),
      std::ranges::max(recipe.k), max_kernel_dim, one_shape ? 1 : 0, stream, c_stream);
  std::ranges::fill(host_stack, -1);  // refilled as soon as the call returns
  return status;
}
