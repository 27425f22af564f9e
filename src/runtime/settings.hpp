// What the user has set in the environment.
#pragma once

#include <filesystem>
#include <string>

namespace clstream {

// An empty string means that the choice is ours.
struct Settings {
  std::string device;
  int verbose = 0;
  std::filesystem::path cache_dir;  // empty if there is no disk cache
  std::string kernels;
  std::string atomics;
  std::string specialize;
  bool check = false;
};

// Parsed on first use. Throws for as long as a value is bad.
const Settings& settings();

}  // namespace clstream
