// One run of a compiler, in a folder of its own, and help with reading what it leaves there.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "programs/source.hpp"

namespace clstream::cli {

class CompilerRun {
public:
  // The source gets a plain file name, so that nothing that the user wrote can become a flag.
  explicit CompilerRun(const core::Source& source);
  CompilerRun(const CompilerRun&) = delete;
  CompilerRun& operator=(const CompilerRun&) = delete;
  ~CompilerRun();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path input() const { return folder_ / "input.cl"; }
  // For the includes, and for an atomics method such as CAS. No option has a blank.
  [[nodiscard]] std::string options(std::string_view atomics) const;
  [[nodiscard]] bool succeeds(const std::vector<std::string>& words) const;
  [[nodiscard]] std::string log() const;

private:
  core::IncludeLinks links_;
  std::filesystem::path folder_;
};

std::string text_of(const std::filesystem::path& file);
// What follows the label's first occurrence; nothing if there is none.
std::string_view text_after(std::string_view text, std::string_view label);
// It throws if the compiler has written none, since a 0 in its place would read as good news.
int number_after(std::string_view text, std::string_view label);
int count_of(std::string_view text, std::initializer_list<std::string_view> parts);

}  // namespace clstream::cli
