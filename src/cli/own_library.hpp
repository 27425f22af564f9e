// Where the libraries are that belong to this very command.
#pragma once

#include <filesystem>
#include <stdexcept>

namespace clstream::cli {

// Above the command in a build, or else where they are installed.
inline std::filesystem::path own_library(const char* file) {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  auto built = (folder / ".." / file).lexically_normal();
  if (std::filesystem::exists(built)) return built;
  auto installed = (folder / CLSTREAM_BINDIR_TO_LIBDIR / file).lexically_normal();
  if (!std::filesystem::exists(installed)) throw std::runtime_error(installed.string() + " is missing");
  return installed;
}

}  // namespace clstream::cli
