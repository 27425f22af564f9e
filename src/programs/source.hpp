// OpenCL C source and the folders that it includes from, ready for a driver.
#pragma once

#include <span>

#include "base/files.hpp"
#include "base/once.hpp"

namespace clstream::core {

// What a user's source includes. The driver finds and reads the files.
struct Includes {
  std::vector<std::filesystem::path> folders;  // absolute
  std::filesystem::path beside;                // the folder of the source's own file, if it has one
  bool has_atomics = false;                    // perhaps our header
  bool has_others = false;                     // perhaps any other file
};

struct Source {
  std::string name;
  std::string text;
  std::string options;  // they change whenever an included file does
  Includes includes{};
  int lines_before_users = 0;

  // A file of src/kernels, behind common.h, our atomics header and those given, which lie beside it or at the top.
  static Source embedded(std::string_view name, std::span<const char* const> headers = {});

  // Only the driver knows for sure which files went into the others.
  [[nodiscard]] bool is_cacheable() const { return !includes.has_others; }
  [[noreturn]] void fail_to_build(std::string_view device, int opencl_error, std::string log) const;

  template <class Value>
  Source& define(std::string_view macro, const Value& value) {
    options += fmt::format(" -D{}={}", macro, value);
    return *this;
  }
  Source& define(std::string_view macro, bool value) { return define(macro, value ? 1 : 0); }
};

std::string_view embedded_file(std::string_view name);
// Has the compiler count what follows as the lines of that file.
std::string line_directive(const std::filesystem::path& name);

// Leads to the folder of the source's own file.
constexpr std::string_view link_beside = "clstream/beside";

// Drivers cut an option at its first blank, so a user's folders reach them through plainly named links. These lie in a
// temporary folder with our atomics header, for as long as one build takes. There is none without includes.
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
  struct Folder : Immovable {
    ~Folder() {
      std::error_code ignored;
      if (descriptor.is_open()) std::filesystem::remove_all(path, ignored);
    }

    std::string path;
    Descriptor descriptor;
  };

  void fill(const Includes& includes);

  Folder folder_;
  std::string plain_path_;
  std::vector<std::pair<std::string, std::filesystem::path>> links_;
};

}  // namespace clstream::core
