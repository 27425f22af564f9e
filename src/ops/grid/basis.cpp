#include "ops/grid/basis.hpp"

#include <cmath>

#include "base/error.hpp"
#include "ops/grid/powers.hpp"

namespace clstream::core::grid {
namespace {

void check_arrays(const clstream_grid_basis* basis, int kind) {
  require(basis != nullptr, "kind {} has no basis", kind);
  require(basis->set_count > 0 && basis->max_primitives > 0, "the basis of kind {} has {} sets of up to {} primitives",
          kind, basis->set_count, basis->max_primitives);
  require(basis->min_l && basis->max_l && basis->primitive_counts && basis->function_counts && basis->first_functions &&
              basis->contraction && basis->exponents,
          "an array in the basis of kind {} is null", kind);
}

void check_set(const clstream_grid_basis& basis, int set, int primitive, int base) {
  const int max_l = basis.max_l[set];
  require(basis.min_l[set] >= 0 && basis.min_l[set] <= max_l && max_l <= highest_l,
          "set {} has angular momenta from {} to {}, which must lie from 0 to {}", set + base, basis.min_l[set], max_l,
          highest_l);
  const int64_t first = int64_t{basis.first_functions[set]} - base;
  require(first >= 0 && basis.function_counts[set] >= 0 && first + basis.function_counts[set] <= basis.function_count,
          "set {} has {} functions from {} on, but its basis has {}", set + base, basis.function_counts[set],
          first + base, basis.function_count);
  require(int64_t{primitive + 1} * TERMS_UP_TO(max_l) <= basis.max_columns,
          "primitive {} of set {} lies beyond the {} columns of its contraction", primitive + base, set + base,
          basis.max_columns);
}

}  // namespace

int checked_index(int index, int base, int count, const char* role) {
  require(index >= base && index - base < count, "{} is {}, but there are {}, counted from {}", role, index, count,
          base);
  return index - base;
}

Primitives::Primitives(std::span<const clstream_grid_basis* const> bases, int base)
    : bases_(bases), base_(base), by_kind_(bases.size()) {}

Primitives::Found Primitives::find(int kind, int set, int primitive) {
  kind = checked_index(kind, base_, static_cast<int>(bases_.size()), "an atom's kind");
  const clstream_grid_basis* basis = bases_[kind];
  std::vector<Found>& known = by_kind_[kind];
  if (known.empty()) {
    check_arrays(basis, kind + base_);
    known.resize(size_t{1} * basis->set_count * basis->max_primitives);
  }
  set = checked_index(set, base_, basis->set_count, "a set");
  primitive =
      checked_index(primitive, base_, std::min(basis->primitive_counts[set], basis->max_primitives), "a primitive");
  Found& found = known[size_t{1} * set * basis->max_primitives + primitive];
  if (found.index < 0) found = add(*basis, set, primitive);
  return found;
}

Primitives::Found Primitives::add(const clstream_grid_basis& basis, int set, int primitive) {
  check_set(basis, set, primitive, base_);
  const double exponent = basis.exponents[size_t{1} * set * basis.max_primitives + primitive];
  require(std::isfinite(exponent) && exponent >= 0, "primitive {} of set {} has the exponent {}", primitive + base_,
          set + base_, exponent);
  const int first_function = basis.first_functions[set] - base_;
  const double* columns = basis.contraction + primitive * TERMS_UP_TO(basis.max_l[set]);
  const auto first_cartesian = static_cast<int>(cartesians.size());
  for (int l = basis.min_l[set]; l <= basis.max_l[set]; ++l) {
    for_each_power_of(l, [&](int i, int j, int k) {
      const auto first_share = static_cast<int>(shares.size());
      for (long function = first_function; function < first_function + basis.function_counts[set]; ++function) {
        const double coefficient = columns[function * basis.max_columns + TERM(i, j, k)];
        if (coefficient != 0) shares.push_back({coefficient, function});
      }
      if (first_share < std::ssize(shares))
        cartesians.push_back({{i, j, k}, first_share, static_cast<int>(shares.size())});
    });
  }
  primitives.push_back({exponent, first_cartesian, static_cast<int>(cartesians.size())});
  return {static_cast<int>(primitives.size()) - 1, basis.max_l[set], basis.function_count, exponent};
}

}  // namespace clstream::core::grid
