#include "ops/grid/launches.hpp"

#include <algorithm>
#include <bit>

namespace clstream::core::grid {
namespace {

constexpr size_t team_items = TILE_X * TILE_Y;
constexpr size_t groups_per_unit = 256;   // they balance the load, and more would only take time to start
constexpr size_t local_bytes = 30 << 10;  // every device has 32 KiB, of which a driver may take a little
constexpr size_t most_bytes_of_copies = 256 << 20;

}  // namespace

Launches::Launches(const TaskList& list, const Func& func, Workspace& workspace, bool on_cpu)
    : list_(list),
      work_(workspace),
      on_cpu_(on_cpu),
      cores_(list.device->hardware().compute_units),
      products_(workspace.room(workspace.products, func.products.size())) {
  // So small a copy waits for its turn on a shared GPU, as a kernel does.
  if (std::exchange(work_.func_of_products, func.code) != func.code)
    products_.upload(func.products.data(), *work_.stream);
}

Span<int> Launches::fresh_counter() const {
  const Span<int> counter = work_.room(work_.drawn, 1);
  counter.zero(*work_.stream);
  return counter;
}

template <class... Arguments>
void Launches::launch_on_pairs(Kernel& kernel, const Step& step, int frame, int scratch_terms,
                               const Arguments&... arguments) const {
  const int count = list_.schedule.task_count(step.section);
  const size_t group = std::min<size_t>(std::bit_floor(local_bytes / sizeof(double) / scratch_terms), 64);
  const Range grid = on_cpu_ ? cpu_workers(*list_.device) : Range::covering(count, group);
  const auto per_item = static_cast<int>((count + grid.items[0] - 1) / grid.items[0]);
  const TaskList::OnDevice& on = list_.on_device;
  kernel.launch(*work_.stream, grid, on.levels, on.spheres, on.pairs, on.primitives, on.cartesians, on.shares,
                on.conversions, on.order, products_, static_cast<int>(products_.size()), frame,
                list_.schedule.first_task(step.section), count, per_item, arguments...,
                Kernel::LocalMemory{sizeof(double) * scratch_terms * grid.group[0]});
}

// A copy for each core needs no sharing at all. If that takes too much memory, cores share copies by planes.
void Launches::clear_grids(const Sums& grids) {
  if (!on_cpu_) return grids.clear();
  const size_t affordable = most_bytes_of_copies / sizeof(double) / std::max<size_t>(list_.padded_point_count, 1);
  copy_count_ = cores_;
  while (copy_count_ > 1 && (std::cmp_greater(copy_count_, affordable) || cores_ % copy_count_ != 0)) --copy_count_;
  work_.room(work_.copies, copy_count_ * list_.padded_point_count).zero(*work_.stream);
}

void Launches::decontract(const Step& step) const {
  const int frame = step.frame(on_cpu_ ? FRAME_UPRIGHT_Y : FRAME_UPRIGHT_Z);
  launch_on_pairs(*step.kernels.decontract, step, frame, TERMS_UP_TO(step.degree), step.degree, step.stride(),
                  work_.density, work_.terms);
}

void Launches::collocate(const Step& step, const Sums& grids) const {
  const TaskList::OnDevice& on = list_.on_device;
  const Schedule& schedule = list_.schedule;
  if (on_cpu_) {
    step.kernels.collocate->launch(*work_.stream, cpu_workers(*list_.device), on.levels, on.spheres, on.order,
                                   schedule.first_task(step.section), schedule.task_count(step.section),
                                   step.padded_degree(), work_.terms, work_.copies, list_.padded_point_count,
                                   copy_count_, cores_ / copy_count_, fresh_counter());
    return;
  }
  const size_t groups = std::min<size_t>(schedule.tile_count(step.section), groups_per_unit * cores_);
  step.kernels.collocate->launch(*work_.stream, Grid(groups, team_items), on.levels, on.spheres, on.order, on.bounds,
                                 on.runs, step.section.first_run, step.section.end_run, step.padded_degree(),
                                 work_.terms, grids.target());
}

bool Launches::finish_grids(const Kernels& kernels, Sums& grids) const {
  if (!on_cpu_) return grids.finish(kernels);
  for (int level = 0; level < std::ssize(list_.levels); ++level) {
    kernels.sum_copies->launch(*work_.stream, cpu_workers(*list_.device), list_.on_device.levels, level, work_.copies,
                               list_.padded_point_count, copy_count_, work_.grids);
  }
  return true;
}

void Launches::integrate(const Step& step) const {
  const TaskList::OnDevice& on = list_.on_device;
  const int first = list_.schedule.first_task(step.section);
  const int count = list_.schedule.task_count(step.section);
  if (on_cpu_) {
    step.kernels.integrate->launch(*work_.stream, cpu_workers(*list_.device), on.levels, on.spheres, on.order, first,
                                   count, step.padded_degree(), work_.grids, work_.terms, fresh_counter());
    return;
  }
  step.kernels.integrate->launch(*work_.stream, Grid(count, team_items), on.levels, on.spheres, on.order, first,
                                 step.padded_degree(), work_.grids, work_.terms);
}

void Launches::contract(const Step& step, int derivatives, const Sums& blocks, const Sums& by_atom) const {
  const int degree = step.degree - derivatives;
  launch_on_pairs(*step.kernels.contract, step, step.frame(FRAME_UPRIGHT_Y),
                  TERMS_UP_TO(step.degree) + (derivatives > 0 ? TERMS_UP_TO(degree) : 0), degree, step.stride(),
                  derivatives, work_.terms, work_.density, blocks.target(), by_atom.target());
}

}  // namespace clstream::core::grid
