// A user's text or file as a source.
#pragma once

#include "programs/source.hpp"

namespace clstream::core {

struct UserOptions {
  std::vector<std::string> defines;  // NAME or NAME=value
  std::vector<std::string> include_folders;
};

Source source_from_text(std::string_view text, const UserOptions& options);
Source source_from_file(const std::filesystem::path& path, const UserOptions& options);

}  // namespace clstream::core
