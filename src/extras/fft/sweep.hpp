// Transforms along one axis of many sheets. Every plan is a few of these.
#pragma once

#include <clstream/clstream.hpp>

#include "generator.hpp"

namespace clstream::fft {

enum class Direction { forward = 1, backward = -1 };

// How point i of sheet s is stored. It is in row i / width and column i % width. The values are those of access.cl.
enum class Form {
  dense,    // at s * steps.sheet + i
  strided,  // at s * steps.sheet + row * steps.row + column * steps.column
  real,     // strided, without the imaginary part
  half,     // strided, without the columns above length / 2, which mirror the others
  mapped    // `period` sheets share steps.sheet elements, in which a map places their rows; one at -1 is zero
};

struct Access {
  Form form = Form::dense;
  size_t width = 1;
};

struct Steps {
  size_t sheet = 0, row = 0, column = 0;
};

// On the device.
struct Array {
  const void* data = nullptr;
  Steps steps;
  const int* map = nullptr;
};

class Sweep {
public:
  // Compiles. Plans use proven_sweep instead.
  Sweep(clstream_device* device, const Sheet& sheet, Access from, Access to);
  // May work in place if each line is written to no memory but its own. `sheets` is a multiple of `period`.
  void run(clstream_stream* stream, Direction direction, Array from, Array to, size_t sheets, size_t period = 1) const;

private:
  struct Pass {
    Kernel kernel;
    clstream_grid grid;
    Buffer<std::byte> twiddles;
  };

  void launch(clstream_stream* stream, const Pass& pass, Direction direction, const Array& from, const Array& to,
              size_t sheets, size_t period) const;

  clstream_device* device_;
  Sheet sheet_;
  size_t from_bytes_, to_bytes_;  // of an element
  std::vector<Pass> passes_;
};

// A sweep whose kernels have transformed a whole sheet of random points correctly on this device.
std::shared_ptr<const Sweep> proven_sweep(clstream_device* device, Sheet sheet, Access from = {}, Access to = {});

inline const void* advanced(const void* pointer, size_t bytes) {
  return static_cast<const std::byte*>(pointer) + bytes;
}

}  // namespace clstream::fft
