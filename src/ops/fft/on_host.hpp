// Forward transforms of single lines on the host, for planning.
#pragma once

#include <complex>
#include <vector>

namespace clstream::core::fft {

using Complex = std::complex<double>;

// Since j k = (j^2 + k^2 - (k - j)^2) / 2, a transform of any length n is a product with the factors, a convolution
// with their conjugates, and that product again. The convolution takes two transforms of a length of our choice.
struct Chirp {
  explicit Chirp(size_t n);

  std::vector<Complex> factors;  // exp(-i pi j^2 / n)
  std::vector<Complex> filter;   // the spectrum of their conjugates at that length, divided by it
};

// That of a Chirp's filter.
size_t convolution_length(size_t n);

// exp(-2 pi i j / n) for each j below n.
std::vector<Complex> roots_of_unity(size_t n);

std::vector<Complex> host_transform(std::vector<Complex> line);

}  // namespace clstream::core::fft
