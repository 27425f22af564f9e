// Transforms along one axis of many sets. Every plan is a few of these.
#pragma once

#include "ops/buffer.hpp"
#include "ops/fft/generator.hpp"
#include "ops/fft/on_host.hpp"
#include "programs/kernel.hpp"

namespace clstream::core::fft {

// The rooms of scratch memory that one call uses at the same time.
enum ScratchRoom : size_t { between_passes, longer_lines, whole_planes, whole_sticks };

enum class Direction { forward = 1, backward = -1 };

// How point i of set s is stored. It is in row i / width and column i % width. The values are those of access.cl.
enum class Form {
  dense,    // at s * steps.set + i
  strided,  // at s * steps.set + row * steps.row + column * steps.column
  real,     // strided, without the imaginary part
  half,     // strided, without the columns above length / 2, which mirror the others
  mapped,   // `period` sets share steps.set elements, in which a map places their rows; one at -1 is zero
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
  size_t set = 0, row = 0, column = 0;
};

// What a sweep reads or writes.
struct Side {
  Region data;
  Steps steps;
  Span<int> map{};
};

struct Launch {
  Direction direction;
  Side from, to;
  size_t count, period;
};

class Sweep {
public:
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;
  virtual ~Sweep() = default;

  // May work in place if each line is written to no memory but its own. `sets` is a multiple of `period`.
  void run(Scratch& scratch, Direction direction, Side from, Side to, size_t sets, size_t period = 1) const;
  // It differs if the kernels do.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }

protected:
  Sweep(const LineSet& set, Access from, Access to) : set_(set), from_(from), to_(to) {}

  Kernel& kernel_of(Device& device, const Source& source, const char* name);
  // Of a kernel whose parameters start with access.cl's ARRAYS.
  void enqueue(const Scratch& scratch, Kernel& kernel, Range range, const Launch& launch, const auto&... more) const {
    range.dimensions = 3;
    range.items[2] = launch.count;
    const Side& from = launch.from;
    const Side& to = launch.to;
    const auto launch_with = [&](auto sign) {
      kernel.launch(scratch.stream(), range, Array(from.data, word_bytes(from_)), from.map, from.steps.set,
                    from.steps.row, from.steps.column, Array(to.data, word_bytes(to_)), to.map, to.steps.set,
                    to.steps.row, to.steps.column, static_cast<unsigned>(launch.period), sign, more...);
    };
    const auto sign = static_cast<int>(launch.direction);
    set_.is_double ? launch_with(static_cast<double>(sign)) : launch_with(static_cast<float>(sign));
  }

  const LineSet set_;
  size_t scratch_per_set_ = 0;  // bytes

private:
  virtual void run_at_once(Scratch& scratch, const Launch& launch) const = 0;
  [[nodiscard]] size_t element_bytes(Access access) const;
  // What its kernels' offsets count.
  [[nodiscard]] virtual size_t word_bytes(Access access) const { return element_bytes(access); }

  Access from_, to_;
  std::string fingerprint_;
};

// access.cl, told of the set and its forms, and behind it a file of kernels unless that is null.
Source source_with_access(const char* file, const LineSet& set, Access from, Access to);

Buffer<std::byte> in_precision_of(const LineSet& set, const std::vector<Complex>& values, Device& device);
std::string key_of(const LineSet& set, Access from, Access to);

// These compile. The first is for the lengths that VkFFT serves, and the second for any.
using SweepMaker = std::unique_ptr<const Sweep>(Device& device, const LineSet& set, Access from, Access to);
SweepMaker generated_sweep, chirp_sweep;
// Slower than a generated one, but it compiles only once. Its lines must fit in local memory.
SweepMaker any_length_sweep;
bool fits_any_length_sweep(const Device& device, const LineSet& set);

// A sweep whose kernels have transformed a whole set of random points correctly on this device.
std::shared_ptr<const Sweep> tested_sweep(SweepMaker* make, Device& device, const LineSet& set, Access from, Access to);
// The tested sweep that a plan should use.
std::shared_ptr<const Sweep> sweep_for(Device& device, LineSet set, Access from = {}, Access to = {});

}  // namespace clstream::core::fft
