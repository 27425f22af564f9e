#include "grid/self_test.hpp"

#include <future>
#include <set>

#include "cores.hpp"
#include "grid/direct_sum.hpp"
#include "grid/mapping.hpp"
#include "tested_kernels.hpp"

namespace clstream::grid {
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

bool is_right(clstream_device* device, const Kernels& kernels, const Sample& sample, bool with_forces) {
  const std::vector<double> density = random_values(sample.block_elements, 1);
  Grids potential(sample, 2);
  Results found(sample);
  sample.describe([&](int flags, const clstream_grid_system& system, const clstream_grid_tasks& tasks) {
    const TaskList list(device, flags, system, tasks);
    const KernelSource only_these = [&](const std::vector<Variant>& all) { return std::vector(all.size(), kernels); };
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

std::string note_on(clstream_device* device, Variant variant) {
  return fmt::format("GRID {} {} {} {}", name_of(family_of(device)), variant.method, variant.degree,
                     variant.reproducible);
}

Kernels build_and_test(clstream_device* device, Variant variant) {
  constexpr int general_degree = 9;  // the lowest that only the general kernels serve
  const Kernels kernels = build_kernels(device, variant);
  check(clstream_cache_add_note(device, note_on(device, variant).c_str()));
  const int degree = variant.padded(general_degree);
  // The virial takes two of the degrees.
  if (is_right(device, kernels, sample_for(degree, variant.method != METHOD_SEPARABLE), false) &&
      is_right(device, kernels, sample_for(std::max(degree - 2, 0), variant.method == METHOD_SHEARED), degree >= 2))
    return kernels;
  extras::fail(CLSTREAM_BUILD_FAILED, "GRID's kernels for degree {} gave a wrong result in their self-test on {}",
               degree, device_info(device).name);
}

using Tested = extras::TestedKernels<Variant, Kernels>;

Kernels kernels_for(clstream_device* device, Variant variant) {
  bool is_first_try = false;
  try {
    return Tested::get(device, variant, [&] { return is_first_try = true, build_and_test(device, variant); });
  } catch (const Error& error) {
    if (error.status() != CLSTREAM_BUILD_FAILED || variant == Variant::general(variant.reproducible)) throw;
    if (is_first_try)
      std::fprintf(stderr, "clstream: trying GRID's general kernels, which are slower: %s\n", error.what());
  }
  return kernels_for(device, Variant::general(variant.reproducible));
}

}  // namespace

// New variants are compiled side by side.
std::vector<Kernels> tested_kernels(clstream_device* device, const std::vector<Variant>& variants) {
  std::map<Variant, std::shared_future<Kernels>> builds;
  for (const Variant variant : std::set(variants.begin(), variants.end())) {
    const auto policy =
        Tested::is_decided(device, variant) ? std::launch::deferred : extras::side_by_side_if_possible(device);
    builds[variant] = extras::start(policy, kernels_for, device, variant);
  }
  std::vector<Kernels> all;
  all.reserve(variants.size());
  for (const Variant variant : variants) all.push_back(builds[variant].get());
  return all;
}

bool is_at_hand(clstream_device* device, Variant variant) {
  return Tested::is_decided(device, variant) ||
         detail::made_by<int>(clstream_cache_has_note, device, note_on(device, variant).c_str()) != 0;
}

}  // namespace clstream::grid
