// Drivers cut an option at its first blank, so a user's folders reach them through plainly named links.
#pragma once

#include <optional>

#include "base/descriptor.hpp"
#include "programs/source.hpp"

namespace clstream::core {

// Leads to the folder of the source's own file.
constexpr std::string_view link_beside = "clstream/beside";

// A temporary folder with the links and our atomics header, for as long as one build takes. None, without includes.
class IncludeLinks {
public:
  // Another process can follow them if it is given this one's number, or opens the folder as a descriptor of its own.
  explicit IncludeLinks(const Includes& includes, std::string_view process = "self",
                        std::optional<int> descriptor = {});

  [[nodiscard]] const std::string& folder() const { return folder_.path; }
  // Each is -I and a path, and the same from run to run.
  [[nodiscard]] std::string options() const;
  [[nodiscard]] std::string with_real_paths(std::string log) const;

private:
  struct Folder {
    Folder() = default;
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::string path;
    Descriptor descriptor;
  };

  void fill(const Includes& includes);

  Folder folder_;
  std::string plain_path_;
  std::vector<std::pair<std::string, std::filesystem::path>> links_;
};

}  // namespace clstream::core
