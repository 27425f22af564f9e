#include "ops/grid/task_list.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "ops/grid/basis.hpp"
#include "ops/grid/cell.hpp"
#include "ops/grid/func.hpp"
#include "ops/operands.hpp"

namespace clstream::core::grid {
namespace {

constexpr double longest_reach_in_steps = 4096;
constexpr double farthest_in_steps = 1e9;
// A middle is known to 1e-16 steps, which leaves 12 digits to a Gaussian that is 1e-4 steps wide.
constexpr double greatest_exponent_in_steps = 1e8;

void check_counts(int flags, const clstream_grid_system& s, const clstream_grid_tasks& t) {
  require((flags & ~(CLSTREAM_GRID_ONE_BASED | CLSTREAM_GRID_ORTHORHOMBIC)) == 0, "the flags {} are unknown", flags);
  require(std::min({s.atom_count, s.kind_count, s.block_count, s.level_count, t.count}) >= 0,
          "there cannot be {} atoms, {} kinds, {} blocks, {} levels and {} tasks", s.atom_count, s.kind_count,
          s.block_count, s.level_count, t.count);
  require(s.level_count <= Schedule::most_levels, "{} levels are more than {}", s.level_count, Schedule::most_levels);
  const auto check_array = [](const void* array, const char* name) {
    require(array != nullptr && !is_device_address(array), "`{}` is null, or not in host memory", name);
  };
  if (s.level_count > 0) check_array(s.levels, "levels");
  if (t.count == 0) return;
  const std::initializer_list<std::pair<const void*, const char*>> arrays{{s.positions, "positions"},
                                                                          {s.kinds, "kinds"},
                                                                          {s.bases, "bases"},
                                                                          {s.block_offsets, "block_offsets"},
                                                                          {t.level, "level"},
                                                                          {t.atom_a, "atom_a"},
                                                                          {t.atom_b, "atom_b"},
                                                                          {t.set_a, "set_a"},
                                                                          {t.set_b, "set_b"},
                                                                          {t.primitive_a, "primitive_a"},
                                                                          {t.primitive_b, "primitive_b"},
                                                                          {t.mask, "mask"},
                                                                          {t.block, "block"},
                                                                          {t.radius, "radius"},
                                                                          {t.separation, "separation"}};
  for (const auto& [array, name] : arrays) check_array(array, name);
}

Vector vector_at(const double* array, size_t index) {
  return {array[3 * index], array[3 * index + 1], array[3 * index + 2]};
}

void check_exponents(double a, double b, const Cell& cell) {
  require(a + b > 0, "both exponents are 0");
  const double greatest = greatest_exponent_in_steps / (cell.longest_step() * cell.longest_step());
  require(a + b <= greatest, "the exponents {} and {} add up to more than {}, which is too narrow for steps of {}", a,
          b, greatest, cell.longest_step());
}

// Then the factor between their product and a Gaussian is 0 in a double, while powers of the distance may overflow.
bool are_out_of_touch(double a, double b, const Vector& separation) {
  constexpr double underflowing_exponent = 746;
  return a * b * dot(separation, separation) > underflowing_exponent * (a + b);
}

// The polynomial is about the atom of the narrower primitive.
Site site_of(const Vector& position, const Vector& separation, double a, double b) {
  Site site{position, b > a ? separation : Vector{}, {}, {}};
  for (int i = 0; i < 3; ++i) {
    site.to_middle[i] = (b > a ? -a : b) / (a + b) * separation[i];
    site.rounded_middle[i] = position[i] + b / (a + b) * separation[i];
  }
  return site;
}

// Checks the caller's tasks one by one, and sends their records to the device in small chunks.
class Builder {
public:
  Builder(TaskList& list, int flags, const clstream_grid_system& system, const clstream_grid_tasks& tasks)
      : list_(list),
        system_(system),
        tasks_(tasks),
        base_((flags & CLSTREAM_GRID_ONE_BASED) != 0 ? 1 : 0),
        primitives_({system.bases, tasks.count > 0 ? static_cast<size_t>(system.kind_count) : 0}, base_) {
    for (int i = 0; i < system.level_count; ++i)
      add_level(cells_.emplace_back(system.levels[i], i + base_, (flags & CLSTREAM_GRID_ORTHORHOMBIC) != 0));
  }

  void add_tasks() {
    list_.on_device.spheres = Buffer<Sphere>(tasks_.count, *list_.device);
    list_.on_device.pairs = Buffer<Pair>(tasks_.count, *list_.device);
    list_.schedule.reserve(tasks_.count);
    const OpenStream stream(*list_.device, "GRID lists");
    for (int task = 0; task < tasks_.count; ++task) {
      try {
        add_task(task);
      } catch (const Failure& error) {
        fail(error.status(), "task {}: {}", task + base_, error.what());
      }
      if (spheres_.size() == chunk_tasks || task + 1 == tasks_.count) send_chunk(*stream);
    }
    send_tables(*stream);
  }

private:
  static constexpr size_t chunk_tasks = 1 << 14;

  struct Side {
    int atom;
    Primitives::Found primitive;
    int stride = 1;
  };

  void add_level(const Cell& cell) {
    Level& level = list_.levels.emplace_back(cell.record());
    level.first_point = static_cast<long>(list_.point_count);
    level.first_padded_point = static_cast<long>(list_.padded_point_count);
    list_.highest_degree_in_steps = std::min(list_.highest_degree_in_steps, cell.highest_degree_in_steps());
    list_.point_count += points_of(level);
    list_.padded_point_count += points_of(level) + size_t{VECTOR_POINTS} * level.size[2];
  }

  Side side_of(int atom, int set, int primitive) {
    atom = checked_index(atom, base_, system_.atom_count, "an atom");
    return {atom, primitives_.find(system_.kinds[atom], set, primitive)};
  }

  int block_of(int task, const Side& a, const Side& b) {
    const int offset =
        system_.block_offsets[checked_index(tasks_.block[task], base_, system_.block_count, "the block")];
    require(offset >= 0, "block {} has the offset {}", tasks_.block[task], offset);
    const size_t end = offset + size_t{1} * a.primitive.function_count * b.primitive.function_count;
    list_.block_elements = std::max(list_.block_elements, end);
    return offset;
  }

  void check_values(int task, const Cell& cell, const Vector& position, const Vector& separation) const {
    const double radius = tasks_.radius[task];
    require(!std::isnan(radius) && radius >= 0, "the radius is {}", radius);
    require(cell.reach_in_steps(radius) <= longest_reach_in_steps, "the radius is {}, which is more than {} steps",
            radius, longest_reach_in_steps);
    require(tasks_.mask[task] >= 0 && tasks_.mask[task] < 64, "the mask is {}, and not from 0 to 63",
            tasks_.mask[task]);
    const auto is_near = [&](double x) { return std::isless(cell.reach_in_steps(std::abs(x)), farthest_in_steps); };
    require(std::ranges::all_of(position, is_near), "the position of atom {} is {}, and not within {:g} steps",
            tasks_.atom_a[task], position, farthest_in_steps);
    require(std::ranges::all_of(separation, is_near), "the separation is {}, and not within {:g} steps", separation,
            farthest_in_steps);
  }

  void add_task(int task) {
    const int level = checked_index(tasks_.level[task], base_, system_.level_count, "the level");
    const Cell& cell = cells_[level];
    Side a = side_of(tasks_.atom_a[task], tasks_.set_a[task], tasks_.primitive_a[task]);
    Side b = side_of(tasks_.atom_b[task], tasks_.set_b[task], tasks_.primitive_b[task]);
    const int block = block_of(task, a, b);
    const Vector position = vector_at(system_.positions, a.atom);
    Vector separation = vector_at(tasks_.separation, task);
    check_values(task, cell, position, separation);
    if (cell.counts_for_nothing(tasks_.radius[task])) return;
    const double alpha = a.primitive.exponent;
    const double beta = b.primitive.exponent;
    check_exponents(alpha, beta, cell);
    if (are_out_of_touch(alpha, beta, separation)) return;
    (a.atom <= b.atom ? b.stride : a.stride) = (a.atom <= b.atom ? a : b).primitive.function_count;

    const Site site = site_of(position, separation, alpha, beta);
    const bool swaps = beta > alpha;
    if (swaps) {
      std::swap(a, b);
      for (double& component : separation) component = -component;
    }
    Sphere& sphere = spheres_.emplace_back(cell.place(site, alpha + beta, tasks_.radius[task], tasks_.mask[task]));
    sphere.level = level;
    pairs_.push_back({{separation[0], separation[1], separation[2]},
                      {a.primitive.index, b.primitive.index},
                      {a.atom, b.atom},
                      block,
                      {a.stride, b.stride},
                      swaps ? 1 : 0});
    const int degree = a.primitive.max_l + b.primitive.max_l;
    highest_degree_ = std::max(highest_degree_, degree);
    list_.schedule.add(sphere, list_.levels[level], cell.method_for(sphere), degree);
    list_.flops += 2 * (degree + 1) * cell.points_within(sphere.radius);
  }

  void send_chunk(Stream& stream) {
    list_.on_device.spheres.subspan(sent_, spheres_.size()).upload(spheres_.data(), stream);
    list_.on_device.pairs.subspan(sent_, pairs_.size()).upload(pairs_.data(), stream);
    sent_ += spheres_.size();
    spheres_.clear();
    pairs_.clear();
  }

  void send_tables(Stream& stream) {
    const auto send = [&]<class T>(Buffer<T>& buffer, const std::vector<T>& values) {
      buffer = Buffer<T>(values.size(), *list_.device);
      buffer.upload(values.data(), stream);
    };
    std::vector<double> conversions;
    for (size_t i = 0; i < cells_.size(); ++i)
      cells_[i].append_conversions(highest_degree_ + most_added_degree, conversions, list_.levels[i]);
    TaskList::OnDevice& on_device = list_.on_device;
    const std::vector<int> order = list_.schedule.finish(list_.levels);
    send(on_device.order, order);
    send(on_device.bounds, list_.schedule.take_bounds(order));
    send(on_device.runs, list_.schedule.runs);
    send(on_device.levels, list_.levels);
    send(on_device.conversions, conversions);
    send(on_device.primitives, primitives_.primitives);
    send(on_device.cartesians, primitives_.cartesians);
    send(on_device.shares, primitives_.shares);
  }

  TaskList& list_;
  const clstream_grid_system& system_;
  const clstream_grid_tasks& tasks_;
  int base_;
  Primitives primitives_;
  std::vector<Cell> cells_;
  std::vector<Sphere> spheres_;
  std::vector<Pair> pairs_;
  size_t sent_ = 0;
  int highest_degree_ = 0;
};

}  // namespace

TaskList::TaskList(Device* wanted, int flags, const clstream_grid_system& system, const clstream_grid_tasks& tasks)
    : atom_count(system.atom_count) {
  check_counts(flags, system, tasks);
  Builder builder(*this, flags, system, tasks);
  if (tasks.count == 0) return;
  device = wanted != nullptr ? wanted : &default_device();
  require_support(*device, {});
  builder.add_tasks();
}

}  // namespace clstream::core::grid
