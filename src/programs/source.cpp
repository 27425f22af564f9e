#include "programs/source.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "kernels/kernel_files.hpp"
#include "programs/include_stamp.hpp"

namespace clstream::core {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_source_bytes = 64 << 20;

std::string read_file(const fs::path& path) {
  std::error_code error;
  const uintmax_t bytes = fs::file_size(path, error);
  require(!error, "cannot read {}: {}", path.string(), error.message());
  require(bytes <= max_source_bytes, "{} exceeds {} bytes", path.string(), max_source_bytes);
  std::ifstream stream(path, std::ios::binary);
  require(stream.is_open(), "cannot read {}: {}", path.string(), std::strerror(errno));
  std::ostringstream text;
  text << stream.rdbuf();
  require(!contains(text.str(), {"\0", 1}), "{} is not UTF-8 text: it holds a zero byte", path.string());
  return text.str();
}

std::string line_directive(const fs::path& name) {
  std::string quoted;
  for (const char letter : name.string()) {
    const bool plain = letter != '"' && letter != '\\' && letter != '\n' && letter != '\r';
    quoted += plain ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<int>(letter));
  }
  return fmt::format("#line 1 \"{}\"\n", quoted);
}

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
  source.options = stamp_includes(source.text, source.includes);
  // Only a file that the driver opens itself has its includes looked for beside it before anywhere else.
  const std::string file_name = name.filename();
  if (source.includes.has_others && !beside.empty() && file_name.find_first_of("\"\\\r\n") == std::string::npos) {
    source.text.replace(start_of_text, std::string::npos, fmt::format("#include \"{}/{}\"\n", link_beside, file_name));
  }
  return source;
}

const KernelFile* find_embedded(std::string_view name) {
  const auto* found = std::ranges::find(kernel_files, name, &KernelFile::name);
  return found != kernel_files.end() ? found : nullptr;
}

}  // namespace

std::string_view embedded_file(std::string_view name) {
  const KernelFile* const found = find_embedded(name);
  if (found == nullptr) fail(CLSTREAM_INTERNAL_ERROR, "the build has not embedded {}", name);
  return found->text;
}

// Drivers print warnings on the host's standard error. The offline build in the tests is where ours get seen.
Source Source::embedded(std::string_view name, std::span<const char* const> headers) {
  std::vector<std::string> files{"common.h", "clstream/atomics.h"};
  for (const char* header : headers) {
    const std::string beside = fs::path(name).replace_filename(header);
    files.emplace_back(find_embedded(beside) != nullptr ? beside : header);
  }
  files.emplace_back(name);
  Source source{std::string(name), "", " -w"};
  for (const std::string_view file : files) source.text.append(line_directive(file)).append(embedded_file(file));
  return source;
}

Source Source::from_text(std::string_view text, const UserOptions& options) {
  return user_source("<source>", text, {}, options);
}

Source Source::from_file(const fs::path& path, const UserOptions& options) {
  const std::string text = read_file(path);
  return user_source(path, text, fs::absolute(path).parent_path(), options);
}

// NVIDIA's log ignores #line and counts through the whole text. This gives its places the user's name and lines.
void Source::fail_to_build(std::string_view device, int opencl_error, std::string log) const {
  constexpr std::string_view mark = "<kernel>:";
  for (size_t at = log.find(mark); at != std::string::npos; at = log.find(mark, at + 1)) {
    const size_t end = std::min(log.find(':', at + mark.size()), log.size());
    const int line = parse_number(std::string_view(log).substr(at + mark.size(), end - at - mark.size())).value_or(0);
    if (line > lines_before_users) log.replace(at, end - at, fmt::format("{}:{}", name, line - lines_before_users));
  }
  fail(CLSTREAM_BUILD_FAILED, "{}{} does not build for {} (OpenCL error {}):\n{}", name, options, device, opencl_error,
       log);
}

IncludeLinks::IncludeLinks(const Includes& includes, std::string_view process, std::optional<int> descriptor) try {
  if (!includes.has_atomics && !includes.has_others) return;
  folder_.path = absolute(fs::temp_directory_path() / "clstream-XXXXXX");
  if (mkdtemp(folder_.path.data()) != nullptr)
    folder_.descriptor = Descriptor(open(folder_.path.c_str(), O_PATH | O_CLOEXEC));
  if (!folder_.descriptor.is_open()) throw std::system_error(errno, std::generic_category(), folder_.path);
  plain_path_ = fmt::format("/proc/{}/fd/{}", process, descriptor.value_or(folder_.descriptor.get()));
  fill(includes);
} catch (const std::system_error& error) {
  fail(CLSTREAM_DRIVER_ERROR, "a source with includes needs a temporary folder, which TMPDIR can name: {}",
       error.what());
}

void IncludeLinks::fill(const Includes& includes) {
  const fs::path root = folder_.path;
  create_directory(root / "clstream");
  std::ofstream header(root / "clstream/atomics.h");
  header.exceptions(std::ios::failbit | std::ios::badbit);
  header << embedded_file("clstream/atomics.h") << std::flush;
  for (const auto& folder : includes.folders)
    links_.emplace_back(fmt::format("clstream/folder-{}", links_.size()), folder);
  if (!includes.beside.empty()) links_.emplace_back(link_beside, includes.beside);
  for (const auto& [name, target] : links_) create_directory_symlink(target, root / name);
}

std::string IncludeLinks::options() const {
  std::string options = plain_path_.empty() ? "" : " -I" + plain_path_;
  for (const auto& link : links_) options += fmt::format(" -I{}/{}", plain_path_, link.first);
  return options;
}

std::string IncludeLinks::with_real_paths(std::string log) const {
  for (const auto& [name, target] : links_) {
    const std::string plain = fmt::format("{}/{}/", plain_path_, name);
    const std::string real = (target / "").lexically_normal();
    for (size_t at = log.find(plain); at != std::string::npos; at = log.find(plain, at + real.size()))
      log.replace(at, plain.size(), real);
  }
  return log;
}

}  // namespace clstream::core
