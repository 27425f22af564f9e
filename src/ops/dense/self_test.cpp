#include "ops/dense/self_test.hpp"

#include "ops/dense/on_device.hpp"
#include "ops/dense/sample.hpp"

namespace clstream::core::dense {
namespace {

bool is_solved(const Kernels& kernels, Stream& stream, const Problem& shapes, HostCopy inputs) try {
  const Sample sample(shapes, std::move(inputs), stream.device());
  solve_on_device(stream, kernels, sample.on_device());
  return sample.residual(stream) < 1e-12;
} catch (const BadNumbers&) {
  return false;
}

// A random matrix deflates nothing. The halves of this chain are alike, which takes rotations.
HostCopy even_chain(const Problem& shapes) {
  HostCopy chain(shapes.matrices);
  for (int64_t i = 1; i < shapes.order(); ++i)
    *reinterpret_cast<double*>(chain.matrices()[Problem::a].at(i, i - 1)) = 1;
  return chain;
}

}  // namespace

// The generalised problem takes every kernel, at an order past a group, a block and two panels.
bool solve_rightly(const Kernels& kernels, Stream& stream) {
  constexpr int order = DENSE_GROUP + 3;
  Problem solve = Problem::sided(Routine::trsm, kernels.type, false, false, order, 11);
  solve.is_unit = true;
  solve.alpha = {2, kernels.type.is_real() ? 0.0 : -1.0};
  const Problem pair = Problem::square(Routine::hegv, kernels.type, false, order);
  const Problem chain = Problem::square(Routine::heev, kernels.type, true, 8);
  return is_solved(kernels, stream, pair, HostCopy::sample_for(pair)) &&
         is_solved(kernels, stream, solve, HostCopy::sample_for(solve)) &&
         is_solved(kernels, stream, chain, even_chain(chain));
}

}  // namespace clstream::core::dense
