// clstream compile: a user's file for this device or, offline, for another; or the batch kernels of some shapes.
#include <fmt/ranges.h>

#include "base/settings.hpp"
#include "cli/measure/trial.hpp"
#include "cli/offline/toolchains.hpp"
#include "cli/verbs/verbs.hpp"
#include "ops/user_kernels/user_kernel.hpp"
#include "ops/user_kernels/user_source.hpp"

namespace clstream::cli {
namespace {

void print_figures(const std::vector<KernelFigures>& kernels) {
  const auto print_row = [](const auto&... cells) {
    fmt::print("  {:<24}{:>6}{:>11}{:>7}{:>9}{:>9}{:>13}{:>7}{:>8}\n", cells...);
  };
  if (!kernels.empty())
    print_row("kernel", "lanes", "registers", "waves", "spilled", "private", "atomic-adds", "swaps", "matrix");
  for (const KernelFigures& kernel : kernels) {
    print_row(kernel.name, kernel.lanes, kernel.registers, kernel.waves, kernel.spilled_bytes, kernel.private_bytes,
              kernel.atomic_adds, kernel.swaps, kernel.matrix_instructions);
  }
}

int compile_offline(const Source& source, const CompileOptions& options) {
  const auto program_or = [&](const char* usual) { return options.compiler.empty() ? usual : options.compiler; };
  const OfflineBuild build = options.target == "pvc" ? build_with_ocloc(program_or("ocloc"), source, options.target)
                                                     : build_with_clang(program_or("clang"), source, options.target);
  fmt::print(stderr, "{}", build.log);
  if (!build.succeeded) return 1;
  fmt::print("{} builds for {}\n", source.name, options.target);
  print_figures(build.kernels);
  return 0;
}

int compile_file(const CompileOptions& options) {
  const Source source = source_from_file(options.file, {options.defines, options.include_folders});
  if (!options.target.empty()) return compile_offline(source, options);
  const UserProgram& program = UserProgram::get(default_device(), source);
  fmt::print("{} builds for {}\n", source.name, default_device().hardware().name);
  for (const auto& [name, parameters] : program.signatures()) {
    std::vector<std::string> texts;
    for (const KernelParameter& parameter : parameters) texts.push_back(parameter.type + ' ' + parameter.name);
    fmt::print("  {}({})\n", name, fmt::join(texts, ", "));
  }
  return 0;
}

// Running them also fills the driver's own cache, and builds the transposes, the any-shape kernels and the self-tests.
int compile_shapes(const CompileOptions& options) {
  const auto shapes = options.shapes_or_usual();
  setenv("CLSTREAM_SPECIALIZE", "always", 1);
  require(!settings().cache_dir.empty(), "the kernel cache is off, so nothing would be kept: set CLSTREAM_CACHE_DIR");
  std::vector<Description> batches;
  for (const Shape& shape : shapes) {
    batches.push_back({"stack", "product", shape.name(), options.type, 1});
    if (options.type == CLSTREAM_DOUBLE) batches.push_back({"dbm", "product", shape.name(), CLSTREAM_DOUBLE, 1});
  }
  for (const char* sizes : {"2-16", "17-32", "33-48"})
    batches.push_back({"mixed-stack", "product", sizes, options.type, 50});
  for (const Description& batch : batches) {
    if (!dbcsr_case(our_backend(), batch).is_right())
      fail(CLSTREAM_INTERNAL_ERROR, "the kernel for {} gives a wrong result", batch.sizes);
  }
  fmt::print("The kernels of {} shapes for {} are in {}\n", shapes.size(), default_device().hardware().name,
             settings().cache_dir.string());
  return 0;
}

}  // namespace

int compile(const CompileOptions& options) {
  require(options.file.empty() == options.shapes_wanted, "give either a file or --shapes");
  return options.shapes_wanted ? compile_shapes(options) : compile_file(options);
}

}  // namespace clstream::cli
