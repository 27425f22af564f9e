#include "ops/grid/func.hpp"

#include <clstream/grid.h>

#include <algorithm>

#include "base/error.hpp"

namespace clstream::core::grid {
namespace {

enum Side { a, b };

// A sum of products, to which operators are applied.
struct Sum {
  std::vector<Product> products{Product{1, {}}};

  [[nodiscard]] Sum changed(Side side, short kind, int axis) const {
    Sum result = *this;
    for (Product& product : result.products) {
      Change* changes = product.changes[side];
      changes[changes[0].kind == CHANGE_NONE ? 0 : 1] = {kind, static_cast<short>(axis)};
    }
    return result;
  }
  [[nodiscard]] Sum derivative(Side side, int axis) const {
    return changed(side, CHANGE_LOWER, axis) + changed(side, CHANGE_STEEPEN, axis);
  }
  [[nodiscard]] Sum derivative_of_both(int axis) const { return derivative(a, axis).derivative(b, axis); }

  Sum operator+(const Sum& other) const {
    Sum result = *this;
    result.products.insert(result.products.end(), other.products.begin(), other.products.end());
    return result;
  }
  Sum operator*(double factor) const {
    Sum result = *this;
    for (Product& product : result.products) product.weight *= factor;
    return result;
  }
};

Sum sum_for(int code) {
  Sum ab;
  const auto current = [&](int i) { return ab.derivative(b, i) + ab.derivative(a, i) * -1; };
  if (code == CLSTREAM_GRID_AB) return ab;
  if (code == CLSTREAM_GRID_DADB)
    return (ab.derivative_of_both(0) + ab.derivative_of_both(1) + ab.derivative_of_both(2)) * 0.5;
  for (int i = 0; i < 3; ++i) {
    if (code == CLSTREAM_GRID_ADB_DAB + i) return current(i);
    for (int j = 0; j < 3; ++j) {
      if (code == CLSTREAM_GRID_ARDB_DARB + 10 * i + j) return current(i).changed(b, CHANGE_RAISE, j);
    }
    if (code == CLSTREAM_GRID_D_AB + i) return ab.derivative(a, i) + ab.derivative(b, i);
    if (code == CLSTREAM_GRID_DI + i) return ab.derivative_of_both(i);
    if (code == CLSTREAM_GRID_DIDK + i) return ab.derivative_of_both(i).derivative_of_both((i + 1) % 3);
    if (code == CLSTREAM_GRID_DIDI + i) return ab.derivative_of_both(i).derivative_of_both(i);
    if (code == CLSTREAM_GRID_DAB + i) return ab.derivative(a, i) * -1;
    if (code == CLSTREAM_GRID_ADB + i) return ab.derivative(b, i) * -1;
    if (code == CLSTREAM_GRID_CORE + i) return ab.changed(a, CHANGE_STEEPEN, i) * -1;
  }
  fail(CLSTREAM_INVALID_ARGUMENT, "func is {}, which is none of those in clstream/grid.h", code);
}

int change_count(const Product& product) {
  const auto is_change = [](const Change& change) { return change.kind != CHANGE_NONE; };
  return static_cast<int>(std::ranges::count_if(product.changes[a], is_change) +
                          std::ranges::count_if(product.changes[b], is_change));
}

}  // namespace

// All products of a function have as many changes, and in one of them each change raises.
Func::Func(int code) : code(code), products(sum_for(code).products), added_degree(change_count(products.front())) {}

}  // namespace clstream::core::grid
