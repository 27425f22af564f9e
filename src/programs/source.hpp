// OpenCL C source, ready for a driver.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace clstream::core {

struct UserOptions {
  std::vector<std::string> defines;  // NAME or NAME=value
  std::vector<std::string> include_folders;
};

struct Source {
  std::string name;
  std::string text;  // self-contained, so that the cache key covers all of it
  std::string options;

  // One of our kernel files, with the files that it includes written out.
  static Source embedded(std::string_view name);
  // The user's, likewise.
  static Source from_text(std::string_view text, const UserOptions& options);
  static Source from_file(const std::filesystem::path& path, const UserOptions& options);

  [[nodiscard]] bool uses_atomics() const;
  // NVIDIA's log ignores #line and counts through the whole text. This gives its places their files and lines back.
  [[nodiscard]] std::string with_own_places(std::string log) const;

  template <class Value>
  Source& define(std::string_view macro, const Value& value) {
    options += fmt::format(" -D{}={}", macro, value);
    return *this;
  }
  Source& define(std::string_view macro, bool value) { return define(macro, value ? 1 : 0); }
};

}  // namespace clstream::core
