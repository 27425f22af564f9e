#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>

#include <random>

#include "base/files.hpp"
#include "base/settings.hpp"
#include "runtime/driver_guards.hpp"

namespace clstream::core {
namespace {

namespace fs = std::filesystem;

constexpr size_t bytes_for_a_run = 32 << 20;
constexpr size_t bytes_to_spare = 1 << 20;
constexpr time_t seconds_until_locked = 600;  // from the making of a folder to the end of a slow start

std::atomic<pid_t> folders_owner = 0;

// A kernel is a shared library, so the place must also let code run.
bool has_room(const fs::path& folder, size_t bytes) {
  struct statvfs system {};
  return access(folder.c_str(), W_OK | X_OK) == 0 && statvfs(folder.c_str(), &system) == 0 &&
         (system.f_flag & ST_NOEXEC) == 0 && system.f_bavail * system.f_frsize >= bytes;
}

// With the node's name, since on a shared file system a lock may not be seen from another.
std::string start_of_name() {
  utsname node{};
  uname(&node);
  return fmt::format("clstream-pocl-{}-", node.nodename);
}

fs::path choose_folder() {
  std::random_device random;
  for (const fs::path& place :
       std::vector<fs::path>{raw_variable("TMPDIR"), "/tmp", "/dev/shm", raw_variable("POCL_CACHE_DIR"),
                             settings().cache_dir, raw_variable("HOME")}) {
    if (has_room(place, bytes_for_a_run))
      return absolute(place) / fmt::format("{}{:08x}{:08x}", start_of_name(), random(), random());
  }
  return {};
}

int open_folder(const fs::path& folder) {
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void remove_if_abandoned(const fs::path& folder) {
  const Descriptor opened(open_folder(folder));
  struct stat status {};
  std::error_code ignored;
  if (fstat(opened.get(), &status) == 0 && status.st_uid == geteuid() &&
      status.st_mtime < std::time(nullptr) - seconds_until_locked && flock(opened.get(), LOCK_EX | LOCK_NB) == 0)
    remove_all(folder, ignored);
}

// After all handlers of the exit, which may still launch kernels.
[[gnu::destructor]] void remove_own_folder() {
  std::error_code ignored;
  if (folders_owner == getpid()) remove_all(unpack_folder(), ignored);
}

}  // namespace

const fs::path& unpack_folder() {
  struct Chosen : Once<fs::path> {};
  return immortal<Chosen>().get(choose_folder);
}

void adopt_unpack_folder() {
  const int for_life = folders_owner == 0 ? open_folder(unpack_folder()) : -1;
  if (for_life < 0) return;
  flock(for_life, LOCK_SH);
  folders_owner = getpid();
  const std::string start = start_of_name();
  for_each_file_in(unpack_folder().parent_path(), [&](const fs::path& folder) {
    if (folder.filename().string().starts_with(start)) remove_if_abandoned(folder);
  });
}

void require_room_to_unpack(size_t bytes) {
  if (folders_owner == 0) return;
  if (bytes > limit_of(RLIMIT_FSIZE))
    fail(CLSTREAM_DRIVER_ERROR, "PoCL needs space for a file of {} bytes, which ulimit -f does not allow", bytes);
  if (has_room(unpack_folder(), bytes + bytes_to_spare)) return;
  fail(CLSTREAM_DRIVER_ERROR, "PoCL has no space left for kernels in {}: make room there, or let TMPDIR name another",
       unpack_folder().parent_path().string());
}

}  // namespace clstream::core
