#include "ops/dense/kernels.hpp"

#include "ops/dense/self_test.hpp"
#include "ops/gemm/kernels.hpp"
#include "ops/operands.hpp"
#include "programs/candidate.hpp"
#include "programs/self_test.hpp"

namespace clstream::core::dense {
namespace {

// One program, since each costs a compile.
Kernels built_and_tested(Device& device, ElementType type) {
  const int lanes = device.hardware().is_cpu() ? 1 : 32;
  const int block = DENSE_GROUP / type.components;  // 17 KB of local memory at most
  Source source = Source::embedded("dense/merges.cl",
                                   std::array{"records.h", "number.h", "copies.cl", "triangles.cl", "reflectors.cl"});
  source.define("COMPONENTS", type.components).define("LANES", lanes).define("BLOCK", block);
  const auto get = [&](const char* name) -> Kernel& { return Kernel::get(device, source, name); };
  const Kernels kernels{.type = type,
                        .lanes = lanes,
                        .block = block,
                        .copy_picked = get("copy_picked"),
                        .find_largest = get("find_largest"),
                        .factor_block = get("factor_block"),
                        .substitute = get("substitute"),
                        .update_column = get("update_column"),
                        .multiply_column = get("multiply_column"),
                        .reflect_column = get("reflect_column"),
                        .find_roots = get("find_roots"),
                        .fit_weights = get("fit_weights"),
                        .form_mixing = get("form_mixing"),
                        .mix_small = get("mix_small"),
                        .read_ends = get("read_ends"),
                        .place_vectors = get("place_vectors")};
  gemm::kernels_for(device, type);
  gemm::kernels_for(device, {});  // the tridiagonal matrix is always real
  require_self_test(device, source, [&](Stream& stream) { return solve_rightly(kernels, stream); });
  return kernels;
}

}  // namespace

const Kernels& kernels_for(Device& device, ElementType type) {
  require_support(device, type);
  const auto recipe = [&] {
    return Candidate<Kernels>::Recipe{[=, &device] { return built_and_tested(device, type); }};
  };
  return Candidate<Kernels>::of(device, type, recipe).first_working().kernels();
}

}  // namespace clstream::core::dense
