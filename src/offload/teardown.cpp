#include "offload/teardown.hpp"

#include <fcntl.h>
#include <sys/syscall.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/thread.hpp"

namespace clstream::core {
namespace {

struct Heir {
  std::vector<int> unwanted;  // a launcher or a pipe's reader may be waiting for one of these files to close
  std::array<int, 2> pipe{};  // it closes when the process is gone
  alignas(64) std::array<char, 1 << 16> stack{};
};

// It shares the memory of a process that is ending, so it makes only system calls.
int outlive(void* given) {
  const Heir& heir = *static_cast<const Heir*>(given);
  for (const int file : heir.unwanted) syscall(SYS_close, file);
  syscall(SYS_close, heir.pipe[1]);
  char nothing = 0;
  return static_cast<int>(syscall(SYS_read, heir.pipe[0], &nothing, 1));
}

}  // namespace

void hand_over_teardown() {
  Heir& heir = immortal<Heir>();
  bool has_gpu_files = false;
  for_each_file_in("/proc/self/fd", [&](const std::filesystem::path& link) {
    std::error_code ignored;
    const bool is_of_gpu = std::filesystem::read_symlink(link, ignored).string().starts_with("/dev/nvidia");
    has_gpu_files |= is_of_gpu;
    if (!is_of_gpu) heir.unwanted.push_back(parse_number(link.filename().string()).value_or(-1));
  });
  if (!has_gpu_files || pipe2(heir.pipe.data(), O_CLOEXEC) != 0) return;
  std::erase(heir.unwanted, heir.pipe[0]);  // the listing had that number
  const SignalsBlocked blocked;
  clone(outlive, heir.stack.data() + heir.stack.size(), CLONE_VM, &heir);
}

}  // namespace clstream::core
