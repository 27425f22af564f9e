// The 1D and 3D plans.
#pragma once

#include <clstream/fft.h>

#include "ops/fft/operands.hpp"
#include "ops/fft/sweep.hpp"

namespace clstream::core::fft {

class Transform {
public:
  Transform(const Target& target, int length, int count, clstream_fft_layout signal, clstream_fft_layout spectrum);
  Transform(const Target& target, int flags, const int* sizes, int count);
  void run(Stream& stream, Direction direction, const void* from, void* to) const;

private:
  // `work` holds a spectrum: the output, unless that is a real signal apart from the input, and so too small.
  enum Place { input, work, output };

  struct Operand {
    Place place;
    Steps steps;
    size_t first_byte = 0;
  };

  struct Stage {
    std::shared_ptr<const Sweep> sweep;
    Operand from, to;
    size_t sets;
  };

  // Launch of lines that lead from the signal to the spectrum.
  struct Lines {
    size_t length, per_set, sets, first;
    size_t signal_stride, signal_distance, spectrum_stride, spectrum_distance;
  };

  void add_lines(const Lines& lines);
  void add_spectrum_axis(size_t length, size_t lines, size_t sets);
  void ignore_imaginary_parts_of_own_mirrors(size_t nx, size_t ny, size_t nz);

  Target target_;
  Extent signal_{}, spectrum_{};
  std::string obstacle_to_in_place_;
  bool backward_needs_work_ = false;
  std::vector<Stage> forward_, backward_;
};

}  // namespace clstream::core::fft
