// Those of kernels/pw/steps.cl, on one stream.
#pragma once

#include <complex>

#include "offload/staging.hpp"
#include "ops/buffer.hpp"
#include "programs/kernel.hpp"

namespace clstream::core::pw {

using Complex = std::complex<double>;

struct Kernels {
  // Throws unless they pass their self-test.
  explicit Kernels(Stream& stream);

  void run(Kernel& kernel, Parcel parcel, const auto&... arguments) const {
    constexpr size_t group = 64;
    kernel.launch(stream, Range::covering(parcel.count, group), static_cast<unsigned>(parcel.first),
                  static_cast<unsigned>(parcel.first + parcel.count), arguments...);
  }
  [[nodiscard]] Kernel& named(const char* name) const { return Kernel::get(stream.device(), source, name); }

  Stream& stream;
  Source source = Source::embedded("pw/steps.cl");
  Kernel &widen = named("pw_widen"), &real_parts = named("pw_real_parts");
  Kernel& make_own_mirrors_real = named("pw_make_own_mirrors_real");
  Kernel& invert_map = named("pw_invert_map");
  Kernel &gather = named("pw_gather"), &gather_half = named("pw_gather_half");
  Kernel &scatter = named("pw_scatter"), &scatter_half = named("pw_scatter_half");
};

}  // namespace clstream::core::pw
