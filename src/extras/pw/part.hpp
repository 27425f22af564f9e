// A rank's slab, pencil or rays of a distributed grid: a complex array that is loaded, passed over, and stored.
#pragma once

#include "pw/engine.hpp"

namespace clstream::pw {

class Part {
public:
  Part(Engine& engine, size_t points, size_t wave_count = 0);

  Part& load(const double* real);
  Part& load(const Complex* values);
  Part& scatter(const Waves& waves, const Complex* in);
  // Of each plane of nx by ny points, whose backward transform is wanted only for its real part.
  Part& make_own_mirrors_real(int nx, int ny);

  // The passes of cp2k_pw.h.
  Part& forward(int length) { return pass(clstream_fft_forward, length); }
  Part& backward(int length) { return pass(clstream_fft_backward, length); }

  void store(double* real);
  void store(Complex* values);
  void gather(const Waves& waves, Complex* out);

private:
  Part& pass(decltype(&clstream_fft_forward) transform, int length);
  [[nodiscard]] double* spare_reals() const { return reinterpret_cast<double*>(spare_); }

  Engine& engine_;
  Staging& staging_ = engine_.staging;
  const Kernels& kernels_ = engine_.kernels;
  size_t points_;
  Complex *values_, *spare_;
};

}  // namespace clstream::pw
