// What `clstream run` finds out before it becomes the command.
#pragma once

#include <filesystem>

namespace clstream::cli {

// Whether this rank can open a GPU that has double precision. If not, it says why.
bool has_usable_gpu();

// Its absolute path. Throws if it cannot be written. What it holds stays until the job ends.
std::filesystem::path writable_report(const std::string& path);

// Why the loader will preload nothing into the program that a command names, or null.
const char* obstacle_to_preloading(const std::string& command);

}  // namespace clstream::cli
