// The libraries wait for no host function, even in their first calls. A fault shows as a hang.
#include <clstream/fft.hpp>
#include <clstream/gemm.hpp>
#include <future>

#include "support.hpp"

TEST_CASE("GEMMs and FFTs are planned and queued while host functions block") {
  using Complex = std::complex<double>;
  const clstream::Stream stream;
  const clstream::Buffer a(std::vector{1.0, 2.0, 3.0, 4.0});
  const clstream::Buffer c(std::vector(4, 0.0));
  const clstream::Buffer grid(std::vector<Complex>(2 * 3 * 5, 1));
  std::promise<void> opener;
  const auto block = [opened = opener.get_future().share()] { opened.wait(); };
  stream.call(block);
  clstream::StreamView().call(block);

  clstream::gemm('N', 'N', 1, clstream::Matrix(a, 2, 2), clstream::Matrix(a, 2, 2), 0, clstream::Matrix(c, 2, 2),
                 stream);
  clstream::Fft<Complex>::in_3d({2, 3, 5}).forward(grid, grid, stream);
  for (const int n : {8, 300}) {
    const std::vector ones(size_t{1} * n * n, 1.0);
    std::vector<double> product(ones.size());
    OK(clstream_gemm_host(CLSTREAM_DOUBLE, 'N', 'N', n, n, n, {1, 0}, ones.data(), n, ones.data(), n, {0, 0},
                          product.data(), n));
    CHECK(product.back() == n);
  }

  opener.set_value();
  CHECK(c.to_vector(stream) == std::vector{7.0, 10.0, 15.0, 22.0});
  CHECK(grid.to_vector(stream)[0].real() == doctest::Approx(30));
  clstream::StreamView().sync();
}
