// Which includes count, and which file each means, is the driver's business. So every name that follows the word counts
// here, in every folder that it may be found in. No folder is listed, so their size does not matter.
#include "programs/include_stamp.hpp"

#include <sys/stat.h>

#include <deque>
#include <fstream>
#include <random>
#include <set>
#include <sstream>

#include "base/log.hpp"
#include "base/text.hpp"
#include "programs/cache.hpp"

namespace clstream::core {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view blanks = " \t\f\v";
constexpr off_t most_bytes_to_read = 64 << 20;

std::string without_continuations(std::string_view text) {
  std::string joined;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t next = text[at] == '\\' ? text.find_first_not_of(" \t\r", at + 1) : at;
    if (next != at && next < text.size() && text[next] == '\n') {
      at = next;
    } else {
      joined += text[at];
    }
  }
  return joined;
}

// Of #include, __has_include and their kin. A name that is not spelt out, as with a macro, is empty.
std::vector<std::string> included_names(std::string_view with_continuations) {
  const std::string text = "\n" + without_continuations(with_continuations) + "\n";
  std::vector<std::string> names;
  for (const std::string_view word : {"include", "import", "embed"}) {
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
      const std::string_view before(text.data(), text.find_last_not_of(blanks, at - 1) + 1);
      const auto follows = [&](std::string_view end) { return before.ends_with(end); };
      if (std::ranges::none_of(std::array{"#", "%:", "?\?=", "*/", "__has_"}, follows)) continue;
      const size_t open = text.find_first_not_of(" \t\f\v(", text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at));
      const bool is_spelt_out = text[open] == '"' || text[open] == '<';
      const size_t close = text.find_first_of(text[open] == '<' ? ">\n" : "\"\n", open + 1);
      names.push_back(is_spelt_out ? text.substr(open + 1, close - open - 1) : "");
    }
  }
  return names;
}

class Stamper {
public:
  explicit Stamper(Includes& includes) : includes_(includes) {}

  std::string stamp(const std::string& text) {
    add_includes_of(text, includes_.beside);
    if (!includes_.has_atomics && !includes_.has_others) return "";
    for (; !unread_.empty(); unread_.pop_front()) {
      std::ostringstream contents;
      contents << std::ifstream(unread_.front(), std::ios::binary).rdbuf();
      facts_ += digest({contents.str()});
      add_includes_of(contents.str(), unread_.front().parent_path());
    }
    return " -DCLSTREAM_INCLUDES_" + digest({text, embedded_file("clstream/atomics.h"), facts_});
  }

private:
  void add_includes_of(std::string_view text, const fs::path& beside) {
    for (const std::string& name : included_names(text)) {
      (name == "clstream/atomics.h" ? includes_.has_atomics : includes_.has_others) = true;
      if (name.empty()) give_up();
      if (!name.empty() && name != "clstream/atomics.h") add_candidates(name, beside);
    }
  }

  void add_candidates(const std::string& name, const fs::path& beside) {
    const bool is_beside = add_file(beside / name) && !beside.empty();
    const bool is_in_working_folder = add_file(name);
    for (const fs::path& folder : includes_.folders) {
      std::error_code ignored;
      if (add_file(folder / name) && is_in_working_folder && !is_beside && !equivalent(folder / name, name, ignored))
        say("{} is both in {} and in the working folder, where some drivers look first", name, folder.string());
    }
    add_file(includes_.beside / name);
  }

  // With the time of its last change, so that an edit during a build cannot be mistaken for the state before it.
  bool add_file(const fs::path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode)) return false;
    const fs::path place = fs::canonical(fs::absolute(path).parent_path()) / path.filename();
    facts_ +=
        fmt::format("{} {} {} {}\n", path.string(), place.string(), status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    if (!S_ISREG(status.st_mode) || status.st_size > most_bytes_to_read) return give_up(), true;
    if (seen_.insert(place).second) unread_.push_back(place);
    return true;
  }

  // Any file may be meant, so no earlier build may serve.
  void give_up() {
    std::random_device random;
    facts_ += fmt::format("{} {}", random(), random());
    includes_.has_atomics = true;
  }

  Includes& includes_;
  std::string facts_;
  std::set<fs::path> seen_;
  std::deque<fs::path> unread_;
};

}  // namespace

std::string stamp_includes(const std::string& text, Includes& includes) { return Stamper(includes).stamp(text); }

}  // namespace clstream::core
