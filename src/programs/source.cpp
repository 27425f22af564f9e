#include "programs/source.hpp"

#include <fcntl.h>

#include <algorithm>
#include <fstream>

#include "base/text.hpp"
#include "kernels/kernel_files.hpp"

namespace clstream::core {
namespace {

namespace fs = std::filesystem;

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

std::string line_directive(const fs::path& name) {
  std::string quoted;
  for (const char letter : name.string()) {
    const bool plain = letter != '"' && letter != '\\' && letter != '\n' && letter != '\r';
    quoted += plain ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<int>(letter));
  }
  return fmt::format("#line 1 \"{}\"\n", quoted);
}

// Drivers print warnings on the host's standard error. The offline build in the tests is where ours get seen.
Source Source::embedded(std::string_view name, std::span<const char* const> headers) {
  std::vector<std::string> files{"common.h", "clstream/atomics.h"};
  for (const char* header : headers) {
    const std::string beside = fs::path(name).replace_filename(header);
    files.emplace_back(find_embedded(beside) != nullptr ? beside : header);
  }
  files.emplace_back(name);
  Source source{fs::path(name).filename(), "", " -w"};
  for (const std::string_view file : files) source.text.append(line_directive(file)).append(embedded_file(file));
  return source;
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
