// The GEMM that a caller would have reached without us.
#pragma once

#include <optional>

#include "ops/gemm/problem.hpp"
#include "preload/caught.h"

namespace clstream::core::gemm {

enum class BlasInterface { fortran, cblas };

// Integers travel in whole registers and stack slots, so this passes on those of either width. Scalars come by value if
// they are real, and by pointer if not.
template <class Scalar>
using CblasGemm = void(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, Scalar, const void*, int64_t, const void*,
                       int64_t, Scalar, void*, int64_t);

struct NextGemm {
  void* function;
  BlasInterface interface;

  // Through its own interface, in integers that serve either width.
  void multiply(const Gemm& gemm) const;
  // Whether it reads 64 bits of an integer, as its callers then pass. Nothing, if that cannot be found out.
  [[nodiscard]] std::optional<bool> has_wide_integers(ElementType type) const;
};

// Of an integer that is 64 bits wide.
bool fits_32_bits(const void* integer);

// Only if no library has the caller's interface is it the other one. Stops the program if there is neither.
NextGemm next_gemm(const Caught& caught, ElementType type, BlasInterface interface);

}  // namespace clstream::core::gemm
