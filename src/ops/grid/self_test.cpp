#include "ops/grid/self_test.hpp"

#include "ops/grid/direct_sum.hpp"
#include "ops/grid/mapping.hpp"
#include "programs/self_test.hpp"

namespace clstream::core::grid {
namespace {

// It has both kinds of sphere where the cell allows, masks, spheres wider than the cell, two levels, and more tasks on
// one tile than a team has items.
Sample sample_for(int degree, bool skew) {
  Sample sample;
  sample.orthorhombic = !skew;
  sample.bases = {{(degree + 1) / 2, (degree + 1) / 2, {0.9, 0.3}}, {degree / 2, degree / 2, {0.5, 0.2}}};
  sample.positions = {{0.31, 1.07, 0.55}, {1.21, 0.43, -0.37}};
  sample.kinds = {0, 1};
  sample.levels = {sample_level({9, 6, 5}, {3.9, 3.1, 2.7}, skew ? 0.3 : 0),
                   sample_level({5, 3, 4}, {3.9, 3.1, 2.7}, skew ? -0.2 : 0)};
  for (clstream_grid_level& level : sample.levels) std::ranges::fill(level.border, 1);
  const int block = sample.add_block(0, 1);
  const Vector apart{0.9, -0.64, -0.92};
  sample.tasks = {{0, {0, 1}, {0, 0}, 0, block, 1.7, apart},
                  {0, {1, 0}, {0, 1}, 0b100110, block, 2.1, {-apart[0], -apart[1], -apart[2]}},
                  {1, {0, 1}, {1, 0}, 0, block, 1.5, apart}};
  for (int i = 0; i < TILE_X * TILE_Y + 1; ++i) sample.tasks.push_back({1, {0, 1}, {0, 1}, 0, block, 0.6, apart});
  return sample;
}

bool is_right(Device& device, const Kernels& kernels, const Sample& sample, bool with_forces) {
  const std::vector<double> density = random_values(sample.block_elements, 1);
  Grids potential(sample, 2);
  Results found(sample);
  sample.describe([&](int flags, const clstream_grid_system& system, const clstream_grid_tasks& tasks) {
    const TaskList list(&device, flags, system, tasks);
    const KernelSource only_these = [&](const std::vector<Scheme>& all) { return std::vector(all.size(), kernels); };
    const Func product(CLSTREAM_GRID_AB);
    collocate(list, only_these, product, density.data(), found.grids.pointers().data());
    integrate(list, only_these, product, potential.pointers().data(), density.data(),
              with_forces ? Integrals{found.blocks.data(), found.forces.data(), found.virial.data()}
                          : Integrals{found.blocks.data()});
  });
  const Results expected = direct_sum(sample, density, potential);
  return agree(found.grids.values, expected.grids.values) && agree(found.blocks, expected.blocks) &&
         (!with_forces || (agree(found.forces, expected.forces) && agree(found.virial, expected.virial)));
}

}  // namespace

Kernels tested_kernels(Device& device, Scheme scheme) {
  constexpr int general_degree = 9;  // the lowest that only the general kernels serve
  const Kernels kernels = build_kernels(device, scheme);
  const int degree = scheme.padded(general_degree);
  const Source pairs = pairs_source(device, scheme);
  Source both = points_source(device, scheme);
  both.text += pairs.text + pairs.options;
  require_self_test(device, both, [&](Stream& /*unused*/) {
    // The virial takes two of the degrees.
    return is_right(device, kernels, sample_for(degree, scheme.method != METHOD_SEPARABLE), false) &&
           is_right(device, kernels, sample_for(std::max(degree - 2, 0), scheme.method == METHOD_SHEARED), degree >= 2);
  });
  return kernels;
}

}  // namespace clstream::core::grid
