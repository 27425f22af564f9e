// Those of kernels.cl, on one stream.
#pragma once

#include "pw/staging.hpp"

namespace clstream::pw {

using Complex = std::complex<double>;

struct Kernels {
  // Throws unless they pass their self-test.
  Kernels(clstream_device* device, StreamView stream);

  void run(const Kernel& kernel, Parcel parcel, const auto&... arguments) const {
    constexpr size_t group = 64;
    kernel.launch(stream, Grid(parcel.count, group), static_cast<unsigned>(parcel.first),
                  static_cast<unsigned>(parcel.first + parcel.count), arguments...);
  }

  StreamView stream;
  Program program;
  Kernel widen = program.kernel("pw_widen"), real_parts = program.kernel("pw_real_parts");
  Kernel make_own_mirrors_real = program.kernel("pw_make_own_mirrors_real");
  Kernel invert_map = program.kernel("pw_invert_map");
  Kernel gather = program.kernel("pw_gather"), gather_half = program.kernel("pw_gather_half");
  Kernel scatter = program.kernel("pw_scatter"), scatter_half = program.kernel("pw_scatter_half");
};

}  // namespace clstream::pw
