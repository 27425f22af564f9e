// The FFT plans that PW has used lately.
#pragma once

#include "offload/pw/recent.hpp"
#include "ops/fft/plan.hpp"

namespace clstream::core::pw {

class Plans {
public:
  explicit Plans(Device& device) : real_(device, {}), complex_(device, {Precision::fp64, 2}) {}

  // Real, along x and y.
  const fft::Plan& of_planes(int nx, int ny, int count) {
    return known_.get({planes, nx, ny, count}, [&] {
      return fft::Plan::in_3d(real_, 0, std::array{nx, ny, 1}.data(), count);
    });
  }
  // Complex, along the slowest axis.
  const fft::Plan& of_columns(int length, int count) { return of_lines(columns, length, count, {count, 1}); }
  // Likewise, but in the spectrum that axis is the fastest.
  const fft::Plan& of_pass(int length, int count) { return of_lines(pass, length, count, {1, length}); }

private:
  enum Kind { planes, columns, pass };

  const fft::Plan& of_lines(Kind kind, int length, int count, clstream_fft_layout spectrum) {
    return known_.get({kind, length, count}, [&] {
      return fft::Plan::in_1d(complex_, length, count, {count, 1}, spectrum);
    });
  }

  fft::Target real_, complex_;
  Recent<std::array<int, 4>, fft::Plan, 48> known_;
};

}  // namespace clstream::core::pw
