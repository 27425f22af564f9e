#include "programs/include_links.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include "base/error.hpp"

namespace clstream::core {

IncludeLinks::Folder::~Folder() {
  if (!descriptor.is_open()) return;
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

IncludeLinks::IncludeLinks(const Includes& includes, std::string_view process, std::optional<int> descriptor) try {
  if (!includes.has_atomics && !includes.has_others) return;
  folder_.path = absolute(std::filesystem::temp_directory_path() / "clstream-XXXXXX");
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
  const std::filesystem::path root = folder_.path;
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
