// The function that a caller would have reached without us.
#pragma once

#include <optional>

#include "gemm/problem.hpp"

namespace clstream::extras {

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
  [[nodiscard]] std::optional<bool> has_wide_integers(clstream_type type) const;
};

// That of the libraries which the whole process sees, or null. It comes before any other, whoever calls.
void* shared_gemm(clstream_type type, BlasInterface interface);
// Only if no library has the caller's interface is it the other one. Stops the program if there is neither.
NextGemm next_gemm(clstream_type type, BlasInterface interface, const void* caller);

}  // namespace clstream::extras
