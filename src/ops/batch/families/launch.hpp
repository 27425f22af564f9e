// What the families' rules and launches share.
#pragma once

#include <array>

#include "ops/batch/families/family.hpp"

namespace clstream::core {

// Matches Arguments in kernels/batch/batch.h.
struct KernelArguments {
  int64_t a, b, c, records;
  std::array<std::byte, 16> alpha;
  int count, stride;
  Shape shape;
  int transposed_up_to, run, teams, bin_width;
  int unused = 0;

  KernelArguments(const Products& products, int run, int teams);
};

void launch_batch(Kernel& kernel, Stream& stream, Grid grid, const Products& products, int run, int teams,
                  const auto&... more_buffers) {
  if (has_timeline()) grid.shape = fmt::format("{}, {} products", products.name(), products.count());
  kernel.launch(stream, grid, KernelArguments(products, run, teams), products.records.buffer(), products.a.buffer(),
                products.b.buffer(), products.c.buffer(), more_buffers...);
}

// How a GPU kernel's teams of work-items are made up.
struct Teams {
  int part_m, part_n;  // of C, that each holds
  int items, per_group = 1;
  int resident = 16;  // about how many a compute unit runs at once
};
// In runs of at most `longest_run` records. Throws if there would be more teams than an int can count.
void launch_in_teams(Kernel& kernel, Stream& stream, const Products& products, Teams teams, int longest_run);

}  // namespace clstream::core
