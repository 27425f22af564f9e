// The host's side of kernels/grid/sums.h.
#pragma once

#include "ops/grid/programs.hpp"
#include "ops/grid/workspace.hpp"

namespace clstream::core::grid {

class Sums {
public:
  // `words` is used only if the sums are to be reproducible.
  Sums(Workspace& work, Span<double> results, Buffer<double>& words, bool reproducible);

  // What the kernels add to.
  [[nodiscard]] Span<double> target() const { return words_.value_or(results_); }
  void clear() const;
  // Leaves the sums in the results. If it returns false, the words did not suit the addends: clear, and add again.
  [[nodiscard]] bool finish(const Kernels& kernels);

private:
  Workspace& work_;
  Span<double> results_;
  std::optional<Span<double>> words_;
  int top_ = 16;  // addends must be below 2 to this power. The first guess suits atomic units
};

}  // namespace clstream::core::grid
