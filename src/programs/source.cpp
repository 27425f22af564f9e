// Includes are written out here, and not by the driver. So the cache key covers them, and folders need no quoting.
#include "programs/source.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "kernels/kernel_files.hpp"

namespace clstream::core {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view atomics_header = "clstream/atomics.h";
constexpr std::string_view unnamed_source = "<source>";
constexpr size_t max_source_bytes = 64 << 20;
constexpr size_t max_include_depth = 200;

struct File {
  fs::path name;
  std::string text;
};

std::optional<File> embedded_file(std::string_view name) {
  for (const auto& [file_name, text] : kernel_files::by_name) {
    if (file_name == fs::path(name).filename()) return File{name, std::string(text)};
  }
  return std::nullopt;
}

File read_file(const fs::path& path) {
  std::error_code error;
  const uintmax_t bytes = fs::file_size(path, error);
  require(!error, "cannot read {}: {}", path.string(), error.message());
  require(bytes <= max_source_bytes, "{} exceeds {} bytes", path.string(), max_source_bytes);
  std::ifstream stream(path, std::ios::binary);
  require(stream.is_open(), "cannot read {}: {}", path.string(), std::strerror(errno));
  std::ostringstream text;
  text << stream.rdbuf();
  require(!contains(text.str(), {"\0", 1}), "{} is not UTF-8 text: it holds a zero byte", path.string());
  return {path, text.str()};
}

std::string line_directive(int number, const fs::path& name) {
  std::string quoted;
  for (const char letter : name.string()) {
    const bool plain = letter != '"' && letter != '\\' && letter != '\n' && letter != '\r';
    quoted += plain ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<int>(letter));
  }
  return fmt::format("#line {} \"{}\"\n", number, quoted);
}

// Whether a block comment is open after this line.
bool ends_in_comment(std::string_view line, bool in_comment) {
  bool in_string = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const std::string_view pair = line.substr(i, 2);
    if (in_string) {
      in_string = line[i] != '"';
      if (line[i] == '\\') ++i;
    } else if (pair == (in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      ++i;
    } else if (!in_comment) {
      if (pair == "//") break;
      in_string = line[i] == '"';
    }
  }
  return in_comment;
}

// Such as "include" and what follows it; empty if the line is no directive.
std::pair<std::string_view, std::string_view> directive_in(std::string_view line) {
  line = trimmed(line);
  if (!line.starts_with('#')) return {};
  line = trimmed(line.substr(1));
  const size_t end = std::min(line.find_first_not_of("abcdefghijklmnopqrstuvwxyz"), line.size());
  return {line.substr(0, end), trimmed(line.substr(end))};
}

class Expander {
public:
  // Without folders, includes are among our embedded files.
  explicit Expander(std::optional<std::vector<fs::path>> folders) : folders_(std::move(folders)) {}

  std::string expand(const File& file) {
    append(file);
    return std::move(result_);
  }

private:
  [[nodiscard]] std::optional<File> find(const std::string& name, const File& includer) const {
    if (!folders_ || name == atomics_header) return embedded_file(name);
    std::vector<fs::path> folders = *folders_;
    if (includer.name != unnamed_source) folders.insert(folders.begin(), includer.name.parent_path());
    for (const fs::path& folder : folders) {
      if (std::error_code ignored; fs::is_regular_file(folder / name, ignored)) return read_file(folder / name);
    }
    return std::nullopt;
  }

  // The line may be in a branch that is not compiled, so what is wrong with it is left for the compiler to say.
  void include(std::string_view operand, const File& includer) {
    const size_t end = operand.find_first_of("\">", 1);
    if (end == std::string_view::npos || (operand[0] != '"' && operand[0] != '<')) {
      result_ += "#error an include must name its file, and not through a macro\n";
    } else if (const auto file = find(std::string(operand.substr(1, end - 1)), includer)) {
      // A file that includes itself, by whatever way, has a guard or could never compile.
      if (std::ranges::find(open_, identity(*file)) == open_.end()) append(*file);
    } else {
      result_ += fmt::format("#error include file {} not found\n", operand.substr(0, end + 1));
    }
  }

  [[nodiscard]] std::string identity(const File& file) const {
    return folders_ ? fs::weakly_canonical(file.name) : file.name;
  }

  void append(const File& file) {
    require(result_.size() <= max_source_bytes && open_.size() < max_include_depth,
            "with its includes the source exceeds {} bytes or {} levels, at {}", max_source_bytes, max_include_depth,
            file.name.string());
    open_.push_back(identity(file));
    const size_t start = result_.size();
    result_ += line_directive(1, file.name);
    const bool once = append_lines(file);
    if (once) {
      const std::string guard = fmt::format("CLSTREAM_ONCE_{:x}", std::hash<std::string>()(open_.back()));
      result_.insert(start, fmt::format("#ifndef {0}\n#define {0}\n", guard)).append("#endif\n");
    }
    open_.pop_back();
  }

  // Returns whether there was a #pragma once.
  bool append_lines(const File& file) {
    std::istringstream lines(file.text.substr(file.text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    bool once = false;
    bool in_comment = false;
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
      const auto [word, operand] = directive_in(in_comment ? std::string_view() : line);
      in_comment = ends_in_comment(line, in_comment);
      const bool says_once = word == "pragma" && operand.starts_with("once");
      once = once || says_once;
      if (word == "include") {
        include(operand, file);
      } else {
        result_ += says_once ? "\n" : line + '\n';
      }
      // A skipped branch hides the #line directives in it, so each branch's end needs one too.
      const bool counts_anew = word == "include" || word == "endif" || word == "else" || word == "elif";
      if (counts_anew && !trimmed(line).ends_with('\\')) result_ += line_directive(number + 1, file.name);
      if (word == "include" && in_comment) result_ += "/*";
    }
    return once;
  }

  std::optional<std::vector<fs::path>> folders_;
  std::vector<std::string> open_;
  std::string result_;
};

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
  require(line.find_first_of("\r\n") == std::string::npos && !value.ends_with('\\') && !ends_in_comment(value, false),
          "the define \"{}\" must fit on one line", name);
  return line + '\n';
}

// "file:line" for a line of the expanded text.
std::string original_place(const std::string& text, int line_number) {
  std::istringstream lines(text);
  std::string file = "<defines>";
  int number = 1;
  for (std::string line; --line_number > 0 && std::getline(lines, line);) {
    ++number;
    const size_t quote = line.find(" \"");
    if (!line.starts_with("#line ") || quote == std::string::npos) continue;
    number = std::atoi(line.c_str() + std::strlen("#line "));
    file = line.substr(quote + 2, line.rfind('"') - quote - 2);
  }
  return fmt::format("{}:{}", file, number);
}

Source user_source(const File& file, const UserOptions& options) {
  Source source{file.name, "", ""};
  for (const std::string& define : options.defines) source.text += define_line(define);
  source.text +=
      Expander(std::vector<fs::path>(options.include_folders.begin(), options.include_folders.end())).expand(file);
  return source;
}

}  // namespace

// Drivers print warnings on the host's standard error. The offline build in the tests is where ours get seen.
Source Source::embedded(std::string_view name) {
  return {std::string(name), Expander(std::nullopt).expand(embedded_file(name).value()), " -w"};
}

Source Source::from_text(std::string_view text, const UserOptions& options) {
  return user_source({unnamed_source, std::string(text)}, options);
}

Source Source::from_file(const fs::path& path, const UserOptions& options) {
  return user_source(read_file(path), options);
}

std::string Source::with_own_places(std::string log) const {
  constexpr std::string_view mark = "<kernel>:";
  for (size_t at = log.find(mark); at != std::string::npos; at = log.find(mark, at + 1)) {
    const size_t end = std::min(log.find(':', at + mark.size()), log.size());
    const auto line = parse_number(std::string_view(log).substr(at + mark.size(), end - at - mark.size()));
    if (line) log.replace(at, end - at, original_place(text, *line));
  }
  return log;
}

bool Source::uses_atomics() const { return contains(text, line_directive(1, atomics_header)); }

}  // namespace clstream::core
