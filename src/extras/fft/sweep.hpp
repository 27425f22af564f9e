// Transforms along one axis of many sheets. Every plan is a few of these.
#pragma once

#include "../scratch.hpp"
#include "generator.hpp"
#include "on_host.hpp"

namespace clstream::fft {

using extras::Scratch;
// The parts of a call's scratch memory, which are in use at the same time.
enum ScratchPart : size_t { between_passes, longer_lines, whole_planes, whole_sticks };

enum class Direction { forward = 1, backward = -1 };

// How point i of sheet s is stored. It is in row i / width and column i % width. The values are those of access.cl.
enum class Form {
  dense,    // at s * steps.sheet + i
  strided,  // at s * steps.sheet + row * steps.row + column * steps.column
  real,     // strided, without the imaginary part
  half,     // strided, without the columns above length / 2, which mirror the others
  mapped,   // `period` sheets share steps.sheet elements, in which a map places their rows; one at -1 is zero
  // Mapped by points. A place p below -1 means the conjugate of the element at -2 - p. But INT_MIN + k, which is only
  // read, means the real part of the element whose place is the k-th behind the map.
  mirrored,
  // Two real lines travel as one complex line: that of a column, plus i times that of the column `width` further on.
  pairs,        // the real lines, in rows of steps.row elements
  paired_half,  // their two spectra, of which a map places the rows up to length / 2. It is only read
  unpaired,     // a row of all spectra, from two rows of the pairs' spectra: its own and its mirror's. Likewise
  // Dense and interleaved, without the imaginary parts of the points that are their own mirror images. Those lie on the
  // lines 0, steps.column, steps.row and the sum of the two. It is only read.
  spectrum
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

// The sheets of one launch.
struct Sheets {
  Direction direction;
  Array from, to;
  size_t count, period;
};

class Sweep {
public:
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;
  virtual ~Sweep() = default;

  // May work in place if each line is written to no memory but its own. `sheets` is a multiple of `period`.
  void run(Scratch& call, Direction direction, Array from, Array to, size_t sheets, size_t period = 1) const;

protected:
  Sweep(const Sheet& sheet, Access from, Access to, size_t scratch_per_sheet);

  // Of a kernel whose parameters start with access.cl's ARRAYS.
  void launch(const Scratch& call, const Kernel& kernel, clstream_grid grid, const Sheets& sheets,
              const auto&... more) const {
    grid.items[2] = sheets.count;
    const Array& from = sheets.from;
    const Array& to = sheets.to;
    const auto launch_with = [&](auto sign) {
      kernel.launch(call.stream(), grid, from.data, from.map, from.steps.sheet, from.steps.row, from.steps.column,
                    to.data, to.map, to.steps.sheet, to.steps.row, to.steps.column,
                    static_cast<unsigned>(sheets.period), sign, more...);
    };
    const auto sign = static_cast<int>(sheets.direction);
    sheet_.is_double ? launch_with(static_cast<double>(sign)) : launch_with(static_cast<float>(sign));
  }

  const Sheet sheet_;
  const size_t scratch_per_sheet_;  // bytes

private:
  virtual void run_at_once(Scratch& call, const Sheets& sheets) const = 0;

  size_t from_bytes_, to_bytes_;  // of an element
};

// Puts access.cl before the kernels.
Program build_with_access(clstream_device* device, const Sheet& sheet, Access from, Access to,
                          const std::string& kernels, std::vector<std::string> defines = {});

Buffer<std::byte> in_precision_of(const Sheet& sheet, const std::vector<Complex>& values, clstream_device* device);
std::string key_of(const Sheet& sheet, Access from, Access to);

// These compile. The first is for the lengths that VkFFT serves, and the second for any.
using SweepMaker = std::unique_ptr<const Sweep>(clstream_device* device, const Sheet& sheet, Access from, Access to);
SweepMaker generated_sweep, chirp_sweep;
// Slower than a generated one, but it compiles only once. Its lines must fit in local memory.
SweepMaker any_length_sweep;
bool fits_any_length_sweep(clstream_device* device, const Sheet& sheet);

// A sweep whose kernels have transformed a whole sheet of random points correctly on this device.
std::shared_ptr<const Sweep> tested_sweep(SweepMaker* make, clstream_device* device, const Sheet& sheet, Access from,
                                          Access to);
// The tested sweep that a plan should use.
std::shared_ptr<const Sweep> sweep_for(clstream_device* device, Sheet sheet, Access from = {}, Access to = {});

inline const void* advanced(const void* pointer, size_t bytes) {
  return static_cast<const std::byte*>(pointer) + bytes;
}

}  // namespace clstream::fft
