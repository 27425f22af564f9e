// The launches of one call, in the shapes that CPUs and GPUs want.
#pragma once

#include "ops/grid/func.hpp"
#include "ops/grid/programs.hpp"
#include "ops/grid/sums.hpp"
#include "ops/grid/task_list.hpp"
#include "ops/grid/workspace.hpp"

namespace clstream::core::grid {

// Tasks whose terms fit in the workspace together.
struct Step {
  Kernels kernels;
  Section section;
  int degree;  // of the polynomials or moments, before padding

  [[nodiscard]] int padded_degree() const { return kernels.scheme.padded(degree); }
  [[nodiscard]] int stride() const { return TERMS_UP_TO(padded_degree()); }
  // That of its polynomials or moments, given the upright one that suits the kernel's lines.
  [[nodiscard]] int frame(int upright) const { return kernels.scheme.method == METHOD_DIRECT ? upright : FRAME_STEPS; }
};

class Launches {
public:
  Launches(const TaskList& list, const Func& func, Workspace& workspace, bool on_cpu);

  // Collocation: these in turn, with the middle two for each step.
  void clear_grids(const Sums& grids);
  void decontract(const Step& step) const;
  void collocate(const Step& step, const Sums& grids) const;
  [[nodiscard]] bool finish_grids(const Kernels& kernels, Sums& grids) const;  // as Sums::finish

  // Integration: both for each step. `derivatives` is 1 for forces, and 2 for the virial too.
  void integrate(const Step& step) const;
  void contract(const Step& step, int derivatives, const Sums& blocks, const Sums& by_atom) const;

private:
  template <class... Arguments>
  void launch_on_pairs(Kernel& kernel, const Step& step, int frame, int scratch_terms,
                       const Arguments&... arguments) const;
  [[nodiscard]] Span<int> fresh_counter() const;

  const TaskList& list_;
  Workspace& work_;
  bool on_cpu_;
  int cores_;
  int copy_count_ = 0;
  Span<Product> products_;
};

}  // namespace clstream::core::grid
