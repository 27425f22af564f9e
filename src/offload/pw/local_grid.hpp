// A rank's slab, pencil or rays of a distributed grid: a complex array that is loaded, passed over, and stored.
#pragma once

#include "offload/pw/transformer.hpp"

namespace clstream::core::pw {

class LocalGrid {
public:
  LocalGrid(Transformer& transformer, size_t points, size_t wave_count = 0);

  LocalGrid& load(const double* real);
  LocalGrid& load(const Complex* values);
  LocalGrid& scatter(const Waves& waves, const Complex* in);
  // Of each plane of nx by ny points, whose backward transform is wanted only for its real local.
  LocalGrid& make_own_mirrors_real(int nx, int ny);

  // The passes of cp2k_pw.h.
  LocalGrid& forward(int length) { return pass(fft::Direction::forward, length); }
  LocalGrid& backward(int length) { return pass(fft::Direction::backward, length); }

  void store(double* real);
  void store(Complex* values);
  void gather(const Waves& waves, Complex* out);

private:
  LocalGrid& pass(fft::Direction direction, int length);

  Transformer& transformer_;
  const Staging& staging_ = transformer_.staging;
  const Kernels& kernels_ = transformer_.kernels;
  size_t points_;
  Span<Complex> values_, spare_;
};

}  // namespace clstream::core::pw
