#include "cli/offline/compiler_run.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "cli/spawn.hpp"

namespace clstream::cli {

using namespace core;

CompilerRun::CompilerRun(const Source& source) : links_(source.includes, std::to_string(getpid())) {
  std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path() / "clstream-XXXXXX");
  const bool made = mkdtemp(name.data()) != nullptr;
  require(made, "cannot make the folder {}: {}", name, std::strerror(errno));
  folder_ = name;
  const bool written = (std::ofstream(input()) << source.text << std::flush).good();
  require(written, "cannot write {}: {}", input().string(), std::strerror(errno));
}

CompilerRun::~CompilerRun() {
  std::error_code ignored;
  remove_all(folder_, ignored);
}

std::string CompilerRun::options(std::string_view atomics) const {
  return fmt::format("-DCLSTREAM_ATOMICS_FP32=CLSTREAM_ATOMICS_{0} -DCLSTREAM_ATOMICS_FP64=CLSTREAM_ATOMICS_{0}{1}",
                     atomics, links_.options());
}

bool CompilerRun::succeeds(const std::vector<std::string>& words) const {
  const int log = creat((folder_ / "log").c_str(), 0600);
  int status = 1;
  waitpid(spawn(words, {{log, STDOUT_FILENO}, {log, STDERR_FILENO}}), &status, 0);
  close(log);
  return status == 0;
}

std::string CompilerRun::log() const { return links_.with_real_paths(text_of(folder_ / "log")); }

std::string text_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

std::string_view text_after(std::string_view text, std::string_view label) {
  const size_t at = text.find(label);
  return at == std::string_view::npos ? "" : text.substr(at + label.size());
}

int number_after(std::string_view text, std::string_view label) {
  const std::string_view rest = text_after(text, label);
  const auto number = parse_number(rest.substr(0, rest.find_first_not_of("0123456789")));
  if (!number) fail(CLSTREAM_UNSUPPORTED, "this compiler's report has no number after \"{}\"", label);
  return *number;
}

int count_of(std::string_view text, std::initializer_list<std::string_view> parts) {
  int count = 0;
  for (const std::string_view part : parts) {
    for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  }
  return count;
}

}  // namespace clstream::cli
