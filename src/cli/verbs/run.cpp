// clstream run: becomes the command, with our library preloaded.
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "cli/own_library.hpp"
#include "cli/verbs/run_reporter.hpp"
#include "cli/verbs/verbs.hpp"
#include "preload/job.hpp"
#include "preload/parts.hpp"

namespace clstream::cli {
namespace {

// Empty if the choice is ours.
std::string forced_parts(const std::vector<std::string>& lists) {
  std::vector<std::string> forced;
  for (const std::string& list : lists) {
    const std::vector<std::string_view> words = split(list, ",;:+ \t\r\n");
    require(!words.empty(), "--offload names no part; there are: {}", part_names());
    for (const std::string_view word : words) {
      require(std::ranges::count(parts(), forced.emplace_back(lowercase(word)), &Part::name) > 0,
              "--offload: \"{}\" is not one of: {}", word, part_names());
    }
  }
  return fmt::format("{}", fmt::join(forced, ","));
}

// Last, so that what the user has chosen keeps its place.
void append_to_variable(const char* name, const std::string& item) {
  const char* const before = std::getenv(name);
  const std::string_view items = before != nullptr ? before : "";
  if (std::ranges::count(split(items, ":"), item) > 0) return;
  setenv(name, (items.empty() ? item : fmt::format("{}:{}", items, item)).c_str(), 1);
}

// The loader ends an item of LD_PRELOAD at a blank, but not one of LD_LIBRARY_PATH.
void preload_into_command(const std::filesystem::path& library) {
  require(library.string().find_first_of(":;$") == std::string::npos,
          "the loader cannot preload {}, whose path has a colon, a semicolon or a dollar sign", library.string());
  if (!contains(library.string(), " ")) return append_to_variable("LD_PRELOAD", library);
  append_to_variable("LD_LIBRARY_PATH", library.parent_path());
  append_to_variable("LD_PRELOAD", library.filename());
}

}  // namespace

std::string part_names() {
  std::vector<const char*> names;
  std::ranges::transform(parts(), std::back_inserter(names), &Part::name);
  return names.empty() ? "(this build has no parts)" : fmt::format("{}", fmt::join(names, ", "));
}

int run(const RunOptions& options) {
  const std::string forced = forced_parts(options.parts);
  require(!options.command.empty(), "run: the command is missing");
  require(!options.command[0].starts_with('-'), "run has no option {}", options.command[0]);
  preload_into_command(own_library("libclstream-preload.so"));
  const SharedLedger shared = report_when_this_process_ends(world_rank().value_or(0));
  setenv(run_variable, (forced + shared.path).c_str(), 1);

  std::vector<std::string> words = options.command;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp(arguments[0], arguments.data());
  const int error = errno;
  if (shared.ledger != nullptr) shared.ledger->has_concluded = true;
  fmt::print(stderr, "clstream: {} cannot be started: {}\n", words[0], std::strerror(error));
  return error == ENOENT ? 127 : 126;  // as a shell's
}

}  // namespace clstream::cli
