// clstream compile: a user's file for this device or, through clang, for another; or the batch kernels of some shapes.
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "base/settings.hpp"
#include "cli/measure/measured_library.hpp"
#include "cli/spawn.hpp"
#include "cli/verbs/verbs.hpp"
#include "programs/include_links.hpp"
#include "programs/user_kernel.hpp"

namespace clstream::cli {
namespace {

std::vector<std::string> flags_for(const std::string& target) {
  const auto atomics = [](std::vector<std::string> flags, const std::string& method) {
    for (const char* precision : {"32", "64"})
      flags.push_back(fmt::format("-DCLSTREAM_ATOMICS_FP{}=CLSTREAM_ATOMICS_{}", precision, method));
    return flags;
  };
  if (target == "nvptx") {
    return atomics({"--target=nvptx64-nvidia-nvcl", "-march=sm_80", "-Xclang", "-cl-ext=+cl_khr_int64_base_atomics"},
                   "PTX");
  }
  if (target == "amdgpu") return atomics({"--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib"}, "AMD");
  return atomics({"--target=spir64", "-emit-llvm"}, "CAS");
}

// The source arrives on standard input, so nothing that the user wrote can become a flag.
int compile_offline(const Source& source, const std::string& target) {
  std::vector<std::string> words{"clang",      "-x", "cl", "-cl-std=CL1.2", "-O2",
                                 "-Wno-psabi", "-S", "-o", "/dev/null",     "-"};
  for (const std::string& flag : flags_for(target)) words.push_back(flag);
  const IncludeLinks links(source.includes, std::to_string(getpid()));
  const std::string folders = links.options();
  for (const std::string_view flag : split(folders, " ")) words.emplace_back(flag);
  const int input = memfd_create("source", 0);
  require(pwrite(input, source.text.data(), source.text.size(), 0) == std::ssize(source.text),
          "cannot hand the source to clang: {}", std::strerror(errno));
  int status = 1;
  const int log = memfd_create("log", 0);
  waitpid(spawn(words, {{input, STDIN_FILENO}, {log, STDERR_FILENO}}), &status, 0);
  std::ostringstream said;
  said << std::ifstream(fmt::format("/proc/self/fd/{}", log)).rdbuf();
  fmt::print(stderr, "{}", links.with_real_paths(said.str()));
  if (status == 0) fmt::print("{} builds for {}\n", source.name, target);
  return status == 0 ? 0 : 1;
}

int compile_file(const CompileOptions& options) {
  const Source source = Source::from_file(options.file, {options.defines, options.include_folders});
  if (!options.target.empty()) return compile_offline(source, options.target);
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
  const auto shapes = options.parsed_shapes();
  setenv("CLSTREAM_SPECIALIZE", "always", 1);
  require(!settings().cache_dir.empty(), "the kernel cache is off, so nothing would be kept: set CLSTREAM_CACHE_DIR");
  std::vector<Description> batches;
  for (const Shape& shape : shapes) {
    batches.push_back({"stack", "product", shape.name(), options.public_type(), 1});
    if (options.parsed_type().is_real_double()) batches.push_back({"dbm", "product", shape.name(), CLSTREAM_DOUBLE, 1});
  }
  for (const char* sizes : {"2-16", "17-32", "33-48"})
    batches.push_back({"mixed-stack", "product", sizes, options.public_type(), 50});
  OurLibrary ours;
  for (const Description& batch : batches) {
    ours.prepare(batch);
    if (!ours.is_right()) fail(CLSTREAM_INTERNAL_ERROR, "the kernel for {} gives a wrong result", batch.sizes);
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
