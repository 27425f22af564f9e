// VkFFT as a writer of kernels. It compiles and launches nothing itself.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "runtime/hardware.hpp"

namespace clstream::core::fft {

// What is left of a positive number without the prime factors that VkFFT has butterflies for.
inline size_t unserved_factor(size_t number) {
  for (const size_t prime : {2, 3, 5, 7, 11, 13}) {
    while (number % prime == 0) number /= prime;
  }
  return number;
}

// Lines of complex points that one launch transforms forward. Point j of line l has the index j + l * length, or
// l + j * lines if they are interleaved.
struct LineSet {
  size_t length = 0;
  size_t lines = 0;
  bool interleaved = false;
  bool is_double = false;

  [[nodiscard]] size_t points() const { return length * lines; }
  [[nodiscard]] size_t point_bytes() const { return is_double ? 16 : 8; }
  [[nodiscard]] bool is_generated() const { return unserved_factor(length) == 1; }
  // VkFFT plans the axis across interleaved lines too, though it is told to omit it, and so needs a length that it
  // serves. access.cl hides the lines that this adds.
  [[nodiscard]] size_t generated_lines() const {
    size_t padded = lines;
    while (interleaved && unserved_factor(padded) > 1) ++padded;
    return padded;
  }
};

// One kernel, VkFFT_main(inputs, outputs, twiddles). A line too long for local memory takes several, which hand the
// set on through one temporary array.
struct GeneratedPass {
  std::string source;
  std::array<size_t, 3> items, group;  // the third dimension is left free
  std::vector<std::byte> twiddles;
};

// The length is above 1, and has no prime factor above 13.
std::vector<GeneratedPass> generate_passes(const Hardware& hardware, const LineSet& set);

}  // namespace clstream::core::fft
