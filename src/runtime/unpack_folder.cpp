#include "runtime/unpack_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <random>

#include "base/descriptor.hpp"
#include "base/once.hpp"
#include "base/settings.hpp"

namespace clstream::core {
namespace {

namespace fs = std::filesystem;

constexpr size_t bytes_for_a_job = 32 << 20;
constexpr size_t bytes_to_spare = 1 << 20;
constexpr time_t seconds_until_locked = 600;  // from the making of a folder to the end of a slow start

std::atomic<pid_t> adopter = 0;

// A kernel is a shared library, so the place must also let code run.
bool has_room(const fs::path& folder, size_t bytes) {
  struct statvfs system {};
  return access(folder.c_str(), W_OK | X_OK) == 0 && statvfs(folder.c_str(), &system) == 0 &&
         (system.f_flag & ST_NOEXEC) == 0 && system.f_bavail * system.f_frsize >= bytes;
}

fs::path path_in(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : "";
}

// With the node's name, since on a shared file system a lock may not be seen from another.
std::string start_of_name() {
  utsname node{};
  uname(&node);
  return fmt::format("clstream-pocl-{}-", node.nodename);
}

fs::path choose_folder() {
  std::random_device random;
  for (const fs::path& place : {path_in("TMPDIR"), fs::path("/tmp"), fs::path("/dev/shm"), path_in("POCL_CACHE_DIR"),
                                settings().cache_dir, path_in("HOME")}) {
    if (has_room(place, bytes_for_a_job))
      return absolute(place) / fmt::format("{}{:08x}{:08x}", start_of_name(), random(), random());
  }
  return {};
}

int open_folder(const fs::path& folder) {
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void remove_if_abandoned(const fs::path& folder) {
  const Descriptor opened(open_folder(folder));
  if (!opened.is_open()) return;
  struct stat status {};
  std::error_code ignored;
  if (fstat(opened.get(), &status) == 0 && status.st_uid == geteuid() &&
      status.st_mtime < std::time(nullptr) - seconds_until_locked && flock(opened.get(), LOCK_EX | LOCK_NB) == 0)
    remove_all(folder, ignored);
}

// After all handlers of the exit, which may still launch kernels.
[[gnu::destructor]] void remove_own_folder() {
  std::error_code ignored;
  if (adopter == getpid()) remove_all(unpack_folder(), ignored);
}

}  // namespace

const fs::path& unpack_folder() {
  struct Chosen : Once<fs::path> {};
  return immortal<Chosen>().get(choose_folder);
}

void adopt_unpack_folder() {
  const int for_life = adopter == 0 ? open_folder(unpack_folder()) : -1;
  if (for_life < 0) return;
  flock(for_life, LOCK_SH);
  adopter = getpid();
  const std::string start = start_of_name();
  std::error_code error;
  for (fs::directory_iterator at(unpack_folder().parent_path(), error); !error && at != end(at); at.increment(error)) {
    if (at->path().filename().string().starts_with(start)) remove_if_abandoned(at->path());
  }
}

void require_room_to_unpack(size_t bytes) {
  if (adopter == 0) return;
  rlimit most{};
  if (getrlimit(RLIMIT_FSIZE, &most) == 0 && bytes > most.rlim_cur)
    fail(CLSTREAM_DRIVER_ERROR, "PoCL needs space for a file of {} bytes, which ulimit -f does not allow", bytes);
  if (has_room(unpack_folder(), bytes + bytes_to_spare)) return;
  fail(CLSTREAM_DRIVER_ERROR, "PoCL has no space left for kernels in {}: make room there, or let TMPDIR name another",
       unpack_folder().parent_path().string());
}

}  // namespace clstream::core
