// The primitives that a list uses, with their contraction in sparse form: most of a basis's coefficients are zero.
#pragma once

#include <clstream/grid.h>

#include <span>
#include <vector>

#include "kernels/grid/records.h"

namespace clstream::core::grid {

constexpr int highest_l = 8;

// An index as the caller counts it, from `base`, as one that counts from 0. Throws if it is out of range.
int checked_index(int index, int base, int count, const char* role);

class Primitives {
public:
  struct Found {
    int index = -1;
    int max_l = 0, function_count = 0;
    double exponent = 0;
  };

  Primitives(std::span<const clstream_grid_basis* const> bases, int base);

  // The arguments count from `base`. A basis is checked as far as it is used, since CP2K pads its own with zeros.
  Found find(int kind, int set, int primitive);

  std::vector<Primitive> primitives;
  std::vector<Cartesian> cartesians;
  std::vector<Share> shares;

private:
  Found add(const clstream_grid_basis& basis, int set, int primitive);

  std::span<const clstream_grid_basis* const> bases_;
  int base_;
  std::vector<std::vector<Found>> by_kind_;
};

}  // namespace clstream::core::grid
