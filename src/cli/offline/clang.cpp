// Builds with clang, and reads AMD's figures from the comments in its assembly.
#include "base/text.hpp"
#include "cli/offline/compiler_run.hpp"
#include "cli/offline/toolchains.hpp"
#include "programs/atomics.hpp"

namespace clstream::cli {
namespace {

struct ClangTarget {
  std::string flags;
  const char* atomics;
};

// Without ROCm's device libraries the built-in functions stay calls, which shows errors but gives misleading figures.
ClangTarget clang_target(const std::string& name) {
  if (name == "nvptx")
    return {"--target=nvptx64-nvidia-nvcl -march=sm_80 -Xclang -cl-ext=+cl_khr_int64_base_atomics", "PTX"};
  if (name == "spir") return {"--target=spir64 -emit-llvm", "CAS"};
  if (name == "amdgpu") return {"--target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib", "AMD"};
  return {"--target=amdgcn-amd-amdhsa -mcpu=" + name, core::has_amd_atomic_add(name) ? "AMD" : "CAS"};
}

KernelFigures figures_in_assembly(std::string_view assembly, std::string_view name) {
  const std::string_view rest = text_after(assembly, fmt::format("\n{}:", name));
  const std::string_view code = rest.substr(0, rest.find("; Kernel info:"));
  const std::string_view comments = rest.substr(code.size());
  const std::string_view metadata = text_after(comments, fmt::format(" {}.kd\n", name));
  const int scratch = number_after(comments, "; ScratchSize: ");
  // The count includes spills to the matrix cores' registers, which take no memory.
  const int spilled = std::min(4 * number_after(metadata, ".vgpr_spill_count: "), scratch);
  return {.name = std::string(name),
          .lanes = core::contains(code, ".amdhsa_wavefront_size32 1") ? 32 : 64,
          .registers = number_after(comments, "; NumVGPRsForWavesPerEU: "),
          .waves = number_after(comments, "; Occupancy: "),
          .spilled_bytes = spilled,
          .private_bytes = scratch - spilled,
          .atomic_adds = count_of(code, {"_atomic_add_f"}),
          .swaps = count_of(code, {"_atomic_cmpswap"}),
          .matrix_instructions = count_of(code, {"v_mfma_", "v_wmma_"})};
}

std::vector<KernelFigures> kernels_in_assembly(std::string_view assembly) {
  std::vector<KernelFigures> kernels;
  for (std::string_view rest = assembly; !(rest = text_after(rest, "\t.amdhsa_kernel ")).empty();)
    kernels.push_back(figures_in_assembly(assembly, rest.substr(0, rest.find('\n'))));
  return kernels;
}

}  // namespace

OfflineBuild build_with_clang(const std::string& program, const core::Source& source, const std::string& target) {
  const CompilerRun run(source);
  const auto [flags, atomics] = clang_target(target);
  const std::filesystem::path assembly = run.folder() / "output.s";
  std::vector<std::string> words{program, run.input(), "-o", assembly};
  const std::string options = fmt::format("-cl-std=CL1.2 -O3 -Wno-psabi -S {} {}", flags, run.options(atomics));
  for (const std::string_view option : core::split(options, " ")) words.emplace_back(option);
  OfflineBuild build{run.succeeds(words), run.log(), {}};
  if (build.succeeded && target.starts_with("gfx")) build.kernels = kernels_in_assembly(text_of(assembly));
  return build;
}

}  // namespace clstream::cli
