// The cases of libclstream-grid, on a box of water. The host can sum only a few of its blocks point by point.
#include <algorithm>
#include <clstream/clstream.hpp>
#include <cmath>
#include <numeric>

#include "cli/measure/water_box.hpp"
#include "cli/ops/op.hpp"
#include "ops/grid/direct_sum.hpp"

namespace clstream::cli {
namespace {

using namespace clstream::core::grid;
using Values = std::vector<double>;

constexpr size_t summed_blocks = 4;

double dot(const Values& a, const Values& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

class Box {
public:
  Box(int molecules, bool skew)
      : sample_(water::box_of(molecules, skew)),
        density_(random_values(sample_.block_elements, 1)),
        potential_(sample_, 2),
        found_(sample_) {
    sample_.describe([&](int flags, const clstream_grid_system& system, const clstream_grid_tasks& tasks) {
      list_.reset(detail::made_by<clstream_grid_list*>(clstream_grid_list_create, nullptr, flags, &system, &tasks));
    });
  }

  void collocate() { collocate(density_); }
  void integrate(int derivatives) { integrate(density_, derivatives); }

  // All tasks run each time, but only some blocks have a density. The others are held to their own collocation.
  bool is_right(int derivatives) {
    Sample few = sample_;
    const auto stride = static_cast<int>((sample_.block_offsets.size() + summed_blocks - 1) / summed_blocks);
    std::erase_if(few.tasks, [&](const SampleTask& task) { return task.block % stride != 0; });
    const Values sparse = in_blocks_of(few, density_);
    const Results expected = direct_sum(few, sparse, potential_);
    collocate(sparse);
    integrate(sparse, derivatives);
    return agree(found_.grids.values, expected.grids.values) &&
           agree(in_blocks_of(few, found_.blocks), expected.blocks) &&
           (derivatives < 1 || agree(found_.forces, expected.forces)) &&
           (derivatives < 2 || agree(found_.virial, expected.virial)) && both_ways_give_one_energy();
  }

private:
  void collocate(const Values& density) {
    check(clstream_grid_collocate(list_.get(), CLSTREAM_GRID_AB, density.data(), density.size(),
                                  found_.grids.pointers().data()));
  }

  void integrate(const Values& density, int derivatives) {
    check(clstream_grid_integrate(list_.get(), CLSTREAM_GRID_AB, potential_.pointers().data(), density.data(),
                                  density.size(), found_.blocks.data(),
                                  derivatives > 0 ? found_.forces.data() : nullptr,
                                  derivatives > 1 ? found_.virial.data() : nullptr));
  }

  // Calls visit(task, first element, count) for each task's block.
  static void for_each_block(const Sample& sample, const auto& visit) {
    for (const SampleTask& task : sample.tasks) {
      visit(task, sample.block_offsets[task.block],
            sample.basis_of(task.atom[0]).function_count * sample.basis_of(task.atom[1]).function_count);
    }
  }

  static Values in_blocks_of(const Sample& sample, const Values& all) {
    Values some(all.size());
    for_each_block(sample,
                   [&](const SampleTask&, int first, int count) { std::copy_n(&all[first], count, &some[first]); });
    return some;
  }

  bool both_ways_give_one_energy() {
    collocate(density_);
    Values weighted(density_.size());
    for_each_block(sample_, [&](const SampleTask& task, int first, int count) {
      for (int i = first; i < first + count; ++i) weighted[i] = (task.atom[0] == task.atom[1] ? 1 : 2) * density_[i];
    });
    const Values& grids = found_.grids.values;
    return std::abs(dot(grids, potential_.values) - dot(weighted, found_.blocks)) <
           1e-10 * std::sqrt(dot(grids, grids));
  }

  Sample sample_;
  Values density_;
  Grids potential_;
  Results found_;
  detail::Owner<clstream_grid_list, clstream_grid_list_destroy> list_;
};

BenchCase make(const Backend& /*backend*/, const Description& description) {
  const std::string& operation = description.operation;
  const auto box = std::make_shared<Box>(description.count, description.sizes.ends_with("skew"));
  const int derivatives = operation == "grid-virial" ? 2 : (operation == "grid-forces" ? 1 : 0);
  const auto queue = [=] { operation == "grid-collocate" ? box->collocate() : box->integrate(derivatives); };
  return {queue, [=] { return box->is_right(derivatives); }};
}

Description call_on(const std::string& call, int waters, bool skew) {
  return {"grid-" + call, "-", std::to_string(waters) + (skew ? "H2O-skew" : "H2O"), CLSTREAM_DOUBLE, waters};
}

Descriptions cases_for(const Request& request) {
  const bool skew = request.switches.contains("--skew");
  core::require(!skew || request.numbers.contains("--grid"), "--skew requires --grid");
  if (!request.numbers.contains("--grid")) return {};
  int waters = request.numbers.at("--grid");
  if (waters == 0) waters = device_info().is_gpu != 0 ? 64 : 8;
  Descriptions cases;
  for (const char* call : {"collocate", "integrate", "forces", "virial"}) cases.push_back(call_on(call, waters, skew));
  return cases;
}

Descriptions checks() {
  return {call_on("collocate", 1, false), call_on("virial", 1, false), call_on("forces", 1, true)};
}

}  // namespace

extern const Op grid_op{
    .name = "grid",
    .flags = {{"--grid", Takes::number_or_nothing, "GRID on a box of so many waters; 0 suits the device", 1024},
              {"--skew", Takes::nothing, "Shear that box"}},
    .cases_for = cases_for,
    .checks = checks,
    .benchmark = {.flags_on_gpu = "--grid 64", .flags_on_cpu = "--grid 1", .rows = 4, .needs_double = true},
    .make = make,
};

}  // namespace clstream::cli
