#include "ops/fft/on_host.hpp"

#include <algorithm>
#include <numbers>

#include "ops/fft/generator.hpp"

namespace clstream::core::fft {
namespace {

// Stockham's algorithm, one prime factor at a time.
std::vector<Complex> by_factors(std::vector<Complex> line) {
  const size_t n = line.size();
  const std::vector<Complex> roots = roots_of_unity(n);
  std::vector<Complex> next(n);
  for (size_t done = 1, radix = 2; done < n; done *= radix, line.swap(next)) {
    while (n / done % radix != 0) ++radix;
    const size_t rest = n / done / radix;
    std::ranges::fill(next, 0);
    for (size_t k = 0; k < done * radix; ++k) {
      for (size_t r = 0; r < radix; ++r) {
        const Complex root = roots[k * r * rest % n];
        const Complex* part = &line[(k % done * radix + r) * rest];
        for (size_t j = 0; j < rest; ++j) next[k * rest + j] += root * part[j];
      }
    }
  }
  return line;
}

std::vector<Complex> by_chirp(std::vector<Complex> line) {
  const size_t n = line.size();
  const Chirp chirp(n);
  for (size_t j = 0; j < n; ++j) line[j] *= chirp.factors[j];
  line.resize(chirp.filter.size());
  line = by_factors(line);
  // Between two conjugations, forward is backward.
  for (size_t k = 0; k < line.size(); ++k) line[k] = std::conj(line[k] * chirp.filter[k]);
  line = by_factors(line);
  line.resize(n);
  for (size_t k = 0; k < n; ++k) line[k] = std::conj(line[k]) * chirp.factors[k];
  return line;
}

}  // namespace

// Butterflies of 11 and 13 are slower and less exact than a few more points.
size_t convolution_length(size_t n) {
  size_t length = 2 * n - 1;
  while (unserved_factor(length) > 1 || length % 11 == 0 || length % 13 == 0) ++length;
  return length;
}

std::vector<Complex> roots_of_unity(size_t n) {
  std::vector<Complex> roots(n);
  for (size_t j = 0; j < n; ++j) roots[j] = std::polar(1.0, -2 * std::numbers::pi * double(j) / double(n));
  return roots;
}

Chirp::Chirp(size_t n) : factors(n), filter(convolution_length(n)) {
  for (size_t j = 0; j < n; ++j) {
    factors[j] = std::polar(1.0, -std::numbers::pi * double(j * j % (2 * n)) / double(n));
    filter[j] = filter[(filter.size() - j) % filter.size()] = std::conj(factors[j]) / double(filter.size());
  }
  filter = by_factors(filter);
}

std::vector<Complex> host_transform(std::vector<Complex> line) {
  const bool has_large_prime = unserved_factor(line.size()) > 1;
  return has_large_prime ? by_chirp(std::move(line)) : by_factors(std::move(line));
}

}  // namespace clstream::core::fft
