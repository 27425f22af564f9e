#include "ops/dense/kernels.hpp"

#include "ops/dense/self_test.hpp"
#include "ops/gemm/kernels.hpp"
#include "ops/operands.hpp"
#include "programs/candidate.hpp"
#include "programs/program.hpp"
#include "programs/self_test.hpp"

namespace clstream::core::dense {
namespace {

int lanes_on(const Device& device) { return device.hardware().is_cpu() ? 1 : 32; }
int largest_triangle(ElementType type) { return DENSE_GROUP / type.components; }  // 17 KB of local memory at most

Source source_for(const Device& device, ElementType type, const char* file, std::span<const char* const> headers) {
  Source source = Source::embedded(file, headers);
  return source.define("COMPONENTS", type.components)
      .define("LANES", lanes_on(device))
      .define("BLOCK", largest_triangle(type));
}

Kernels built_and_tested(Device& device, ElementType type) {
  const Source triangles = triangles_source(device, type);
  const Source others =
      source_for(device, type, "dense/merges.cl", std::array{"records.h", "number.h", "copies.cl", "reflectors.cl"});
  build_side_by_side({[&] { program_for(device, others); }, [&] { program_for(device, triangles); }});
  const auto get = [&](const char* name) -> Kernel& { return Kernel::get(device, others, name); };
  const Kernels kernels{.type = type,
                        .lanes = lanes_on(device),
                        .block = largest_triangle(type),
                        .copy_picked = get("copy_picked"),
                        .find_largest = get("find_largest"),
                        .factor_block = Kernel::get(device, triangles, "factor_block"),
                        .substitute = Kernel::get(device, triangles, "substitute"),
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
  Source both = others;
  both.text += triangles.text;
  require_self_test(device, both, [&](Stream& stream) { return solve_rightly(kernels, stream); });
  return kernels;
}

}  // namespace

Source triangles_source(const Device& device, ElementType type) {
  return source_for(device, type, "dense/triangles.cl", std::array{"records.h", "number.h"});
}

const Kernels& kernels_for(Device& device, ElementType type) {
  require_support(device, type);
  const auto recipe = [&] {
    return Candidate<Kernels>::Recipe{[=, &device] { return built_and_tested(device, type); }};
  };
  return Candidate<Kernels>::of(device, type, recipe).first_working().kernels();
}

}  // namespace clstream::core::dense
