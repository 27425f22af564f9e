// libclstream-grid for C++20. All spans are in host memory. See grid.h for the rules.
#pragma once

#include <clstream/grid.h>

#include <clstream/clstream.hpp>

namespace clstream {

// Those that are wanted beside the blocks.
struct GridDerivatives {
  std::span<const double> density{};
  std::span<double> forces{}, virial{};
};

class GridList {
public:
  GridList(const clstream_grid_system& system, const clstream_grid_tasks& tasks, int flags = 0,
           clstream_device* device = nullptr)
      : list_(detail::made_by<clstream_grid_list*>(clstream_grid_list_create, device, flags, &system, &tasks)),
        atom_count_(system.atom_count) {
    for (const clstream_grid_level& level : std::span(system.levels, system.level_count))
      points_.push_back(size_t{1} * level.size[0] * level.size[1] * level.size[2]);
  }
  [[nodiscard]] clstream_grid_list* get() const noexcept { return list_.get(); }

  // `grids` has a span for each level.
  void collocate(int func, std::span<const double> density, const std::vector<std::span<double>>& grids) const {
    check(clstream_grid_collocate(get(), func, density.data(), density.size(), starts_of(grids).data()));
  }
  void integrate(int func, const std::vector<std::span<const double>>& grids, std::span<double> blocks,
                 const GridDerivatives& more = {}) const {
    check(clstream_grid_integrate(get(), func, starts_of(grids).data(), if_given(more.density, blocks.size()),
                                  blocks.size(), blocks.data(), if_given(more.forces, 3 * atom_count_),
                                  if_given(more.virial, 9)));
  }

private:
  template <class T>
  static T* if_given(std::span<T> span, size_t size) {
    detail::require(span.empty() || span.size() == size, "an array's size is not the one needed", span.size(), size);
    return span.empty() ? nullptr : span.data();
  }

  template <class T>
  [[nodiscard]] std::vector<T*> starts_of(const std::vector<std::span<T>>& grids) const {
    detail::require(grids.size() == points_.size(), "the numbers of grids and of levels differ", grids.size(),
                    points_.size());
    std::vector<T*> starts(grids.size());
    for (size_t i = 0; i < grids.size(); ++i) starts[i] = if_given(grids[i], points_[i]);
    return starts;
  }

  detail::Owner<clstream_grid_list, clstream_grid_list_destroy> list_;
  size_t atom_count_;
  std::vector<size_t> points_;
};

}  // namespace clstream
