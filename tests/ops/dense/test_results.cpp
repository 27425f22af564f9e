// The dense op's results, by LAPACK's own thresholds.
#include "child.hpp"
#include "native_calls.hpp"

namespace {

// Around the panel of 32, the blocks of 32 and 64, and the widest merge without a GEMM.
constexpr std::array orders{1, 2, 3, 7, 31, 32, 33, 63, 64, 65, 97, 129, 135};

void for_each_order(std::span<const int> chosen, const std::function<void(const NativeCalls&, Maker&, int)>& check) {
  int turn = 0;
  for (const bool is_complex : {false, true}) {
    for (const int order : chosen) {
      const NativeCalls calls{is_complex, "LU"[turn++ % 2]};
      INFO("order ", order, ", triangle ", calls.triangle, ", complex ", is_complex);
      Maker make(is_complex, order);
      check(calls, make, order);
    }
  }
}

void check_eigenvectors_of_all_kinds(const NativeCalls& calls, Maker& make, int order) {
  for (const std::string& kind : hermitian_kinds) {
    INFO(kind);
    calls.check_eigenvectors(make.hermitian(kind, order));
    calls.check_generalised(Complex(0.1) * make.hermitian(kind, order), make.positive_definite(order, 3));
  }
}

void check_factors(const NativeCalls& calls, Maker& make, int order) {
  for (const double condition : {2.0, 1e7, 1e13})
    calls.check_factor_and_inverse(make.positive_definite(order, condition));
  for (const double scale : {1e-290, 1e290}) calls.check_factor_and_inverse(scale * make.positive_definite(order, 10));
}

void check_solves_and_products(const NativeCalls& calls, Maker& make, int order) {
  for (const char side : {'L', 'R'}) {
    const int width = side == 'L' ? 70 : 5;
    const Dense b = side == 'L' ? make.general(order, width) : make.general(width, order);
    for (const char op : {'N', 'T', 'C'}) {
      INFO("side ", side, ", op ", op);
      calls.check_solve_and_product(side, op, 'U', 1, make.near_identity(order), b);
      // Its condition grows exponentially with the order.
      calls.check_solve_and_product(side, op, 'N', make.number(), make.general(order, order), b);
    }
    calls.check_hermitian_product(side, make.number(), make.hermitian("random", order), b, make.number());
    calls.check_hermitian_product(side, 1, make.hermitian("random", order), b, 0);
  }
}

}  // namespace

CHILD_CASE("some of each") {
  for (auto* check : {check_eigenvectors_of_all_kinds, check_factors, check_solves_and_products})
    for_each_order(std::array{1, 33, 130}, check);
}

TEST_SUITE_BEGIN("dense");

TEST_CASE("eigenvectors, standard and generalised") { for_each_order(orders, check_eigenvectors_of_all_kinds); }
TEST_CASE("Cholesky's factor and the inverse") { for_each_order(orders, check_factors); }
TEST_CASE("solves and products") { for_each_order(orders, check_solves_and_products); }

TEST_CASE("several blocks of reflectors, and several levels of GEMMs") {
  for_each_order(std::array{530}, [](const NativeCalls& calls, Maker& make, int order) {
    calls.check_eigenvectors(make.hermitian(calls.is_complex ? "random" : "glued Wilkinson", order));
  });
}

TEST_CASE("values alone are those that come with vectors") {
  const NativeCalls calls{true, 'U'};
  const DeviceMatrix a = calls.whole(Maker(true, 1).hermitian("random", 40));
  const OnDevice alone(std::vector<double>(40));
  const OnDevice with_vectors(std::vector<double>(40, 1));
  OK(clstream_heev(nullptr, calls.type, 'u', 40, a.get(), a.host.ld, alone.get(), nullptr, 0));
  OK(clstream_heev(nullptr, calls.type, 'u', 40, a.get(), a.host.ld, with_vectors.get(), a.get(), a.host.ld));
  CHECK(alone.read() == with_vectors.read());
}

TEST_CASE("threads may solve side by side") {
  in_threads(3, [](int i) { NativeCalls{false, 'L'}.check_eigenvectors(Maker(false, i).hermitian("random", 70 + i)); });
}

TEST_CASE("a GPU's kernels are right too" * doctest::test_suite("dense_posed")) {
  run_passing_child("some of each", posing_as("gpu"));
}

TEST_SUITE_END();
