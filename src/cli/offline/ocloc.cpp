// Builds with Intel's ocloc, and reads the figures from its dumps, since it does not warn of every spill.
#include <cstdlib>
#include <map>

#include "base/text.hpp"
#include "cli/offline/compiler_run.hpp"
#include "cli/offline/toolchains.hpp"

namespace clstream::cli {
namespace {

KernelFigures figures_in_dump(const std::filesystem::path& file) {
  constexpr int registers_of_a_vector_engine = 1024;
  const std::string dump = text_of(file);
  const auto if_any = [&](std::string_view label) {
    return core::contains(dump, label) ? number_after(dump, label) : 0;
  };
  const std::string_view from_name = text_after(dump, "//.kernel ");
  const int registers = number_after(dump, "numGRF=");
  return {.name = std::string(from_name.substr(0, from_name.find('\n'))),
          .lanes = number_after(file.filename().string(), "_simd"),
          .registers = registers,
          .waves = registers_of_a_vector_engine / registers,
          .spilled_bytes = if_any("//.spill size "),
          .private_bytes = if_any("//.private memory size "),
          .atomic_adds = count_of(dump, {"atomic_fadd"}),
          .swaps = count_of(dump, {"atomic_icas", "atomic_fcas"}),
          .matrix_instructions = count_of(dump, {" dpas."})};
}

// After a spill the compiler tries again with loops rolled, and does not say which try it keeps. The worse one counts.
std::vector<KernelFigures> kernels_in_dumps(const std::filesystem::path& folder) {
  const auto scratch = [](const KernelFigures& kernel) { return kernel.spilled_bytes + kernel.private_bytes; };
  std::map<std::string, KernelFigures> worst;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    if (file.extension() != ".asm") continue;
    const KernelFigures figures = figures_in_dump(file);
    if (scratch(figures) >= scratch(worst[figures.name])) worst[figures.name] = figures;
  }
  std::vector<KernelFigures> kernels;
  kernels.reserve(worst.size());
  for (const auto& entry : worst) kernels.push_back(entry.second);
  return kernels;
}

}  // namespace

OfflineBuild build_with_ocloc(const std::string& program, const core::Source& source, const std::string& target) {
  const CompilerRun run(source);
  setenv("IGC_ShaderDumpEnable", "1", 1);
  setenv("IGC_DumpToCustomDir", run.folder().c_str(), 1);
  // Debian 12's ocloc fails on any source with -cl-std=CL3.0.
  const std::string options = "-cl-std=CL2.0 -cl-intel-greater-than-4GB-buffer-required " + run.options("EXT");
  const bool succeeded = run.succeeds(
      {program, "compile", "-device", target, "-file", run.input(), "-out_dir", run.folder(), "-options", options});
  return {succeeded, succeeded ? "" : run.log(), kernels_in_dumps(run.folder())};
}

}  // namespace clstream::cli
