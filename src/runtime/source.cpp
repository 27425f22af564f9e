#include "runtime/source.hpp"

#include <algorithm>
#include <sstream>

#include "runtime/error.hpp"

namespace clstream {
namespace {

std::string_view embedded_text(std::string_view name) {
  const auto files = embedded_files();
  const auto found = std::ranges::find(files, name, &EmbeddedFile::name);
  if (found == files.end()) fail(CLSTREAM_INTERNAL_ERROR, "the kernel file {} is not embedded", name);
  return found->text;
}

// The #line directives make a build log point into the original files.
std::string with_includes(std::string_view name) {
  constexpr std::string_view directive = "#include \"";
  std::string result = fmt::format("#line 1 \"{}\"\n", name);
  std::istringstream lines{std::string(embedded_text(name))};
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.starts_with(directive)) {
      result += with_includes(line.substr(directive.size(), line.rfind('"') - directive.size()));
      line = fmt::format("#line {} \"{}\"", number + 1, name);
    }
    result += line + '\n';
  }
  return result;
}

}  // namespace

// Drivers print warnings on the host's standard error. The offline build in the tests is where ours get seen.
Source Source::embedded(std::string_view name) { return {std::string(name), with_includes(name), " -w"}; }

}  // namespace clstream
