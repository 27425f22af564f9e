// The cache decides which kernel serves a shape, and must affect only speed.
#include <climits>
#include <iostream>

#include "child.hpp"
#include "problem.hpp"

namespace {

void print_bits_of(const Recipe& recipe) {
  const Bytes c = product_of(Problem(recipe).with_rounding());
  std::cout << "bits: " << std::hash<std::string>()({c.begin(), c.end()}) << '\n';
}

}  // namespace

// The shapes have long stretches, rows that run across, a strip that is packed, and one that is too shallow for that.
CHILD_CASE("printing bits") {
  for (const Order order : {Order::sorted, Order::shuffled}) {
    for (const auto [m, n, k] : {std::array{5, 5, 5}, {9, 40, 3}, {64, 33, 9}, {64, 33, 2}})
      print_bits_of({CLSTREAM_DOUBLE, {m}, {n}, {k}, 300, order, INT_MAX, -0.7});
    print_bits_of({CLSTREAM_FLOAT, {23}, {7}, {4}, 300, order, 0, 1.3});
    print_bits_of({CLSTREAM_COMPLEX_DOUBLE, {5}, {19}, {6}, 300, order, INT_MAX, {0.3, -1.1}});
  }
}

TEST_CASE("on a CPU, a shape's own kernel and the any-shape one give the same bits" *
          doctest::test_suite("same_bits")) {
  const auto bits = [](const std::string& specialize) {
    return run_passing_child("printing bits", {"CLSTREAM_DEVICE=cpu", "CLSTREAM_SPECIALIZE=" + specialize});
  };
  const std::string of_own_kernels = bits("always");
  CHECK(occurrences(of_own_kernels, "bits: ") == 12);
  CHECK(of_own_kernels == bits("never"));
}
