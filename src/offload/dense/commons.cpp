#include "offload/dense/commons.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <fstream>
#include <random>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"

namespace clstream::core::dense {
namespace {

std::string name_for(double token) { return fmt::format("clstream-dense-{:.0f}", token); }

// The least of those of this process's control group and the ones above it, in either version of the kernel's.
size_t limit_of_job() {
  size_t least = SIZE_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::");
    if (!is_unified && !contains(line, ":memory:")) continue;
    const std::filesystem::path root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    std::filesystem::path group;
    for (const std::filesystem::path& step : std::filesystem::path("." + line.substr(line.find('/')))) {
      group /= step;
      size_t limit = 0;
      if (std::ifstream(root / group / (is_unified ? "memory.max" : "memory.limit_in_bytes")) >> limit)
        least = std::min(least, limit);
    }
  }
  return least;
}

}  // namespace

void Commons::Unmap::operator()(std::byte* memory) const { munmap(memory, bytes); }

void Commons::map(size_t bytes, int file) {
  void* const memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, file >= 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, file, 0);
  if (memory == MAP_FAILED) return;
  madvise(memory, bytes, MADV_HUGEPAGE);  // fewer faults
  memory_ = {static_cast<std::byte*>(memory), {bytes}};
}

// A file's pages are allotted now, since a lack of them would be a signal later, as would a size past `ulimit -f`.
Commons Commons::create(size_t bytes, bool is_for_others) {
  Commons commons;
  commons.is_for_others_ = is_for_others;
  if (is_for_others && bytes <= limit_of(RLIMIT_FSIZE)) {
    std::random_device random;
    const double token = random() * 65536.0 + random() % 65536 + 1;
    Descriptor file(memfd_create(name_for(token).c_str(), MFD_CLOEXEC));
    if (posix_fallocate(file.get(), 0, static_cast<off_t>(bytes)) == 0) {
      commons.address_ = {1.0 * getpid(), 1.0 * file.get(), token, static_cast<double>(bytes)};
      commons.file_ = std::move(file);
    }
  }
  commons.map(bytes, commons.file_.get());
  if (commons.data() == nullptr) fail(CLSTREAM_OUT_OF_MEMORY, "the host has no {} bytes for matrices", bytes);
  return commons;
}

// On another node those numbers may mean any file, so its name is read before it is opened.
Commons Commons::open(const Address& address) {
  Commons commons;
  const std::string path = fmt::format("/proc/{:.0f}/fd/{:.0f}", address.process, address.file);
  std::error_code ignored;
  if (!contains(std::filesystem::read_symlink(path, ignored).string(), name_for(address.token))) return commons;
  const Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (file.is_open()) commons.map(static_cast<size_t>(address.bytes), file.get());
  commons.address_ = address;
  return commons;
}

size_t spare_host_bytes() {
  std::ifstream figures("/proc/meminfo");
  std::string word;
  while (figures >> word && word != "MemAvailable:") continue;
  size_t kilobytes = 0;
  return std::min(figures >> kilobytes ? kilobytes * 1024 / 2 : SIZE_MAX, limit_of_job() / 4);
}

}  // namespace clstream::core::dense
