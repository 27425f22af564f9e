// Neighbour lists on the device, which grow to fit.
#pragma once

#include <clstream/clstream.hpp>

#include "program.hpp"

namespace eam {

// What the force kernels use. add_densities fills the close lists in every step.
struct Lists {
  clstream::Buffer<int> row_sizes, close_ends;
  clstream::Buffer<int> rows{}, close_rows{};
  int row_capacity = 0;
};

class Neighbours {
public:
  explicit Neighbours(const Program& program)
      : fill_bins_(program.code.kernel("fill_bins")),
        list_neighbours_(program.code.kernel("list_neighbours")),
        listed_positions_(program.atoms),
        bin_sizes_(program.bins_per_edge * program.bins_per_edge * program.bins_per_edge),
        lists_{.row_sizes = clstream::Buffer<int>(program.atoms),
               .close_ends = clstream::Buffer<int>(program.atoms * program.lanes)} {}

  void build(clstream::Span<const Double4> positions) {
    listed_positions_.copy_from(positions);
    while (!try_to_build()) {
    }
  }

  [[nodiscard]] const Lists& lists() const { return lists_; }
  [[nodiscard]] clstream::Span<const Double4> listed_positions() const { return listed_positions_; }

private:
  // Room to spare makes growth rare, and a multiple of 8 aligns the rows.
  static int capacity_for(int need) { return (need + need / 4 + 7) / 8 * 8; }

  // Grows whatever has overflowed. Capacities start at 0, so the first build finds the sizes.
  bool try_to_build() {
    const size_t atoms = listed_positions_.size();
    bin_sizes_.zero();
    needs_.zero();
    fill_bins_(atoms, listed_positions_, bins_, bin_sizes_, bin_capacity_, needs_);
    list_neighbours_(atoms, listed_positions_, bins_, bin_sizes_, bin_capacity_, lists_.rows, lists_.row_sizes,
                     lists_.row_capacity, needs_);
    const std::vector<int> needs = needs_.to_vector();
    if (needs[0] != 0) {
      bin_capacity_ = capacity_for(needs[0]);
      bins_ = clstream::Buffer<Double4>(bin_sizes_.size() * bin_capacity_);
    }
    if (needs[1] != 0) {
      lists_.row_capacity = capacity_for(needs[1]);
      lists_.rows = clstream::Buffer<int>(atoms * lists_.row_capacity);
      lists_.close_rows = clstream::Buffer<int>(lists_.rows.size());
    }
    return needs[0] == 0 && needs[1] == 0;
  }

  clstream::Kernel fill_bins_, list_neighbours_;
  clstream::Buffer<Double4> listed_positions_, bins_;
  clstream::Buffer<int> bin_sizes_;
  Lists lists_;
  clstream::Buffer<int> needs_{2};  // of the fullest bin and the longest row, or 0 if it fits
  int bin_capacity_ = 0;
};

}  // namespace eam
