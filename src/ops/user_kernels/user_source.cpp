#include "ops/user_kernels/user_source.hpp"

#include <sys/stat.h>

#include <cstring>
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
constexpr off_t max_source_bytes = 64 << 20;

std::string contents_of(std::ifstream file) {
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::string read_file(const fs::path& path) {
  std::error_code error;
  const uintmax_t bytes = fs::file_size(path, error);
  require(!error, "cannot read {}: {}", path.string(), error.message());
  require(bytes <= max_source_bytes, "{} exceeds {} bytes", path.string(), max_source_bytes);
  std::ifstream stream(path, std::ios::binary);
  require(stream.is_open(), "cannot read {}: {}", path.string(), std::strerror(errno));
  std::string text = contents_of(std::move(stream));
  require(!contains(text, {"\0", 1}), "{} is not UTF-8 text: it holds a zero byte", path.string());
  return text;
}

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

// Drivers keep caches of their own, which go by a source's text and options and miss a change to a file that it
// includes. Which includes count, and which file each means, is the driver's business. So every name that follows the
// word counts here, in every folder that it may be found in. No folder is listed, so their size does not matter.
class IncludeStamp {
public:
  explicit IncludeStamp(Includes& includes) : includes_(includes) {}

  // An option that changes whenever a file does that the text may include. It is empty if there can be none.
  // Also sets the two flags of the includes. It errs only towards too many files, which costs no more than a compile.
  std::string option_for(const std::string& text) {
    add_includes_of(text, includes_.beside);
    if (!includes_.has_atomics && !includes_.has_others) return "";
    for (; !unread_.empty(); unread_.pop_front()) {
      const std::string contents = contents_of(std::ifstream(unread_.front(), std::ios::binary));
      facts_ += digest({contents});
      add_includes_of(contents, unread_.front().parent_path());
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
    if (!S_ISREG(status.st_mode) || status.st_size > max_source_bytes) return give_up(), true;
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

bool opens_a_comment(std::string_view value) {
  bool in_string = false;
  for (size_t i = 0; i < value.size() && (in_string || !value.substr(i).starts_with("//")); ++i) {
    if (!in_string && value.substr(i).starts_with("/*")) i = value.find("*/", i + 2);
    if (i == std::string_view::npos) return true;
    in_string ^= value[i] == '"';
    if (value[i] == '\\') ++i;
  }
  return false;
}

// Written into the source, where a value may hold blanks and quotes that no compiler option could.
std::string define_line(std::string_view define) {
  const size_t equals = std::min(define.find('='), define.size());
  const std::string_view name = trimmed(define.substr(0, equals));
  const std::string_view value = equals < define.size() ? trimmed(define.substr(equals + 1)) : "1";
  const std::string bare_name = lowercase(name.substr(0, name.find('(')));
  require(!bare_name.empty() &&
              bare_name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string::npos &&
              (bare_name[0] < '0' || bare_name[0] > '9'),
          "the define \"{}\" is neither NAME nor NAME=value", define);
  std::string line = fmt::format("#define {} {}", name, value);
  require(line.find_first_of("\r\n") == std::string::npos && !value.ends_with('\\') && !opens_a_comment(value),
          "the define \"{}\" must fit on one line", name);
  return line + '\n';
}

Source user_source(const fs::path& name, std::string_view text, const fs::path& beside, const UserOptions& options) {
  require(text.size() <= max_source_bytes, "{} exceeds {} bytes", name.string(), max_source_bytes);
  Source source{name, "", "", {{}, beside}, static_cast<int>(options.defines.size()) + 1};
  for (const std::string& folder : options.include_folders)
    source.includes.folders.push_back(fs::absolute(fs::path(".") / folder));
  for (const std::string& define : options.defines) source.text += define_line(define);
  source.text += line_directive(name);
  const size_t start_of_text = source.text.size();
  source.text += text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  source.options = IncludeStamp(source.includes).option_for(source.text);
  // Only a file that the driver opens itself has its includes looked for beside it before anywhere else.
  const std::string file_name = name.filename();
  if (source.includes.has_others && !beside.empty() && file_name.find_first_of("\"\\\r\n") == std::string::npos) {
    source.text.replace(start_of_text, std::string::npos, fmt::format("#include \"{}/{}\"\n", link_beside, file_name));
  }
  return source;
}

}  // namespace

Source source_from_text(std::string_view text, const UserOptions& options) {
  return user_source("<source>", text, {}, options);
}

Source source_from_file(const fs::path& path, const UserOptions& options) {
  const std::string text = read_file(path);
  return user_source(path, text, fs::absolute(path).parent_path(), options);
}

}  // namespace clstream::core
