// The C++ faces of the GEMM, the FFT and GRID. The plane-wave sample covers SphereFft's results.
#include <clstream/fft.hpp>
#include <clstream/gemm.hpp>
#include <clstream/grid.hpp>
#include <numbers>
#include <numeric>

#include "child.hpp"
#include "support.hpp"

using clstream::Buffer;
using clstream::Matrix;
using doctest::Contains;

TEST_CASE("a GEMM takes its sizes from the matrices") {
  const Buffer a(std::vector{1.0, 2.0, -1.0, 3.0, 4.0});
  const Buffer b(std::vector{1.0, 10.0});
  const Buffer c(std::vector{100.0, 200.0});
  clstream::gemm('T', 'n', 2, Matrix(a, 2, 2, 3), Matrix(b, 2, 1), 1, Matrix(c, 2, 1));
  CHECK_THROWS_WITH(Matrix(a, 2, 3), Contains("6 and 5"));
  CHECK_THROWS_WITH(clstream::gemm('N', 'T', 1, Matrix(a, 2, 2), Matrix(b, 2, 1), 0, Matrix(c, 2, 1)),
                    Contains("2 and 1"));
  CHECK(c.to_vector() == std::vector{142.0, 286.0});
  const Buffer square(std::vector(4, -1.0));
  clstream::herk('L', 'N', 1, Matrix(b, 2, 1), 0, Matrix(square, 2, 2));
  CHECK(square.to_vector() == std::vector{1.0, 10.0, -1.0, 100.0});
  CHECK_THROWS_WITH(clstream::herk('L', 'T', 1, Matrix(b, 2, 1), 0, Matrix(square, 2, 2)), Contains("1 and 2"));
}

TEST_CASE("the summary shows an FFT with its size and rate") {
  const std::string summary = run_passing_child("an FFT checks its spans", {"CLSTREAM_VERBOSE=1"});
  const size_t row = summary.find("DFFT 4, 1 at once");
  REQUIRE(row != std::string::npos);
  CHECK(occurrences(summary.substr(row, summary.find('\n', row) - row), ".") == 2);
}

TEST_CASE("an FFT checks its spans") {
  using Complex = std::complex<double>;
  const Buffer signal(std::vector{1.0, 2.0, 4.0, 8.0});
  const Buffer<Complex> spectrum(3);
  const auto fft = clstream::Fft<double>::in_1d(4, 1, {1, 4}, {1, 3});
  CHECK_THROWS_WITH(fft.forward(signal, spectrum.subspan(1)), Contains("2 and 3"));
  fft.forward(signal, spectrum);
  const std::vector<Complex> expected{15, {-3, 6}, -5};
  for (size_t k = 0; k < expected.size(); ++k) CHECK(std::abs(spectrum.to_vector()[k] - expected[k]) < 1e-14);
  const auto grid = clstream::Fft<double>::in_3d({4, 1, 1});
  CHECK_THROWS_WITH(grid.backward(spectrum, signal.subspan(1)), Contains("3 and 4"));
  grid.backward(spectrum, signal);
  CHECK(signal.to_vector()[3] == doctest::Approx(32));
  const clstream::SphereFft<Complex> sphere({4, 1, 1}, std::array{0, 1});
  CHECK_THROWS_WITH(sphere.from_sphere(2, spectrum, Buffer<Complex>(8)), Contains("3 and 2"));
  CHECK_THROWS_WITH(sphere.to_sphere(1, Buffer<Complex>(3), spectrum), Contains("3 and 4"));
}

TEST_CASE("a GRID list checks its spans") {
  const int zero = 0;
  const int one = 1;
  const double unit = 1;
  const double radius = 4.5;
  const std::array origin{0.0, 0.0, 0.0};
  const clstream_grid_basis basis{1, 1, 1, 1, &zero, &zero, &one, &one, &zero, &unit, &unit};
  const clstream_grid_basis* const bases = &basis;
  const clstream_grid_level level{
      {20, 20, 20}, {20, 20, 20}, {}, {}, {{0.5, 0, 0}, {0, 0.5, 0}, {0, 0, 0.5}}, {{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}};
  const clstream::GridList list(
      {1, origin.data(), &zero, 1, &bases, 1, &zero, 1, &level},
      {1, &zero, &zero, &zero, &zero, &zero, &zero, &zero, &zero, &zero, &radius, origin.data()});
  std::vector<double> grid(8000);
  std::array blocks{1.0};
  CHECK_THROWS_WITH(list.collocate(CLSTREAM_GRID_AB, blocks, {std::span(grid).first(7)}), Contains("7 and 8000"));
  CHECK_THROWS_WITH(list.integrate(CLSTREAM_GRID_AB, {grid}, blocks, {.forces = grid}), Contains("8000 and 3"));
  list.collocate(CLSTREAM_GRID_AB, blocks, {grid});
  CHECK(std::reduce(grid.begin(), grid.end()) / 8 == doctest::Approx(std::pow(std::numbers::pi / 2, 1.5)));
  list.integrate(CLSTREAM_GRID_AB, {grid}, blocks);
  CHECK(blocks[0] == doctest::Approx(std::inner_product(grid.begin(), grid.end(), grid.begin(), 0.0)));
}
