#include "runtime/driver_guards.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include <condition_variable>
#include <cstring>
#include <deque>
#include <random>

#include "base/files.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "base/thread.hpp"

namespace clstream::core {
namespace {

namespace fs = std::filesystem;

bool fits_in_address_space(size_t bytes) {
  if (!is_address_space_capped()) return true;
  void* const room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

// A driver that runs out of it aborts.
void require_address_space(size_t bytes, const char* purpose) {
  if (fits_in_address_space(bytes)) return;
  fail(CLSTREAM_OUT_OF_MEMORY,
       "{} takes {} MiB more address space than is in use, which ulimit -v or -d does not allow", purpose, bytes >> 20);
}

// glibc has gettid only since 2.30, and many clusters run 2.28.
pid_t thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

constexpr size_t bytes_for_a_compile = 192 << 20;
constexpr auto longest_wait_at_exit = std::chrono::minutes(1);  // a kernel's first launch may never end

struct Uses {
  std::condition_variable_any ended;
  int count = 0;
  pid_t exiting_thread = 0;

  static auto lock() { return immortal<Locked<Uses>>().lock(); }
  [[nodiscard]] bool are_closed() const { return exiting_thread != 0 && exiting_thread != thread_id(); }
};

thread_local int own_uses = 0;

void wait_for_uses_at_exit() {
  if (is_forked()) return;
  auto uses = Uses::lock();
  if (std::exchange(uses->exiting_thread, thread_id()) != 0) return;
  uses->ended.wait_for(uses, longest_wait_at_exit, [&] { return uses->count == own_uses; });
}

// The wait must come before the compiler's static objects go, and it makes new ones all the time, so atexit is too
// late. A return from main first destroys thread-local objects.
[[gnu::constructor]] void wait_when_main_returns() {
  struct Waiter {
    ~Waiter() { wait_for_uses_at_exit(); }
  };
  if (thread_id() != getpid()) return;
  thread_local const Waiter waiter;
}

// The second is for a program that has made its own stub the address of exit, which leads back here.
std::array<decltype(&std::exit), 2> real_exits;

void wait_and_exit(int status) {
  thread_local bool has_passed = false;
  wait_for_uses_at_exit();
  real_exits[std::exchange(has_passed, true) ? 1 : 0](status);
}

// Any thread may call exit, and nothing of ours would run first.
void have_exit_wait() {
  struct Diverted : Locked<Libraries> {
    Diverted() {
      real_exits = {reinterpret_cast<decltype(&std::exit)>(dlsym(RTLD_DEFAULT, "exit")),
                    reinterpret_cast<decltype(&std::exit)>(dlsym(RTLD_NEXT, "exit"))};
    }
  };
  Libraries added = loaded_libraries();
  const auto diverted = immortal<Diverted>().lock();
  std::erase_if(added, [&](const char* library) { return diverted->contains(library); });
  if (real_exits[1] != nullptr) divert_import(added, "exit", reinterpret_cast<void*>(wait_and_exit));
  diverted->merge(added);
}

thread_local int own_handlers_kept = 0;

// Those that have appeared while a driver was at work.
struct DriversLibraries : Locked<Libraries, std::mutex> {};

int sigaction_for_drivers(int number, const struct sigaction* action, struct sigaction* before) {
  return sigaction(number, own_handlers_kept > 0 ? nullptr : action, before);
}

void note_new_libraries(const Libraries& earlier) {
  Libraries added = loaded_libraries();
  std::erase_if(added, [&](const char* library) { return earlier.contains(library); });
  const auto drivers = immortal<DriversLibraries>().lock();
  divert_import(added, "sigaction", reinterpret_cast<void*>(sigaction_for_drivers));
  drivers->merge(added);
}

bool is_of_a_driver(const struct sigaction& action) {
  const char* const library = library_at(reinterpret_cast<void*>(action.sa_handler));
  return immortal<DriversLibraries>().lock()->contains(library);
}

// Drivers and their loader take settings only from the environment, which is the host's. These last as long as this.
class TemporaryVariables : Immovable {
public:
  // The last goes first, so that no other entry moves.
  ~TemporaryVariables() {
    for (; !changes_.empty(); changes_.pop_back()) {
      const auto [name, hosts_entry] = changes_.back();
      hosts_entry != nullptr ? putenv(hosts_entry) : unsetenv(name);
    }
  }

  void set(const char* name, const std::string& value) {
    char* const given = std::getenv(name);
    changes_.emplace_back(name, given != nullptr ? given - std::strlen(name) - 1 : nullptr);
    if (given == nullptr) return append(fmt::format("{}={}", name, value));
    setenv(name, value.c_str(), 1);
  }
  void set_unless_given(const char* name, const std::string& value) {
    if (std::getenv(name) == nullptr) set(name, value);
  }

private:
  // Another thread may be reading the list, which setenv would free.
  static void append(const std::string& entry) {
    struct Entries : std::deque<std::string> {};
    struct Lists : std::deque<std::vector<char*>> {};
    auto& list = immortal<Lists>().emplace_back(environment_entries());
    list.insert(list.end(), {immortal<Entries>().emplace_back(entry).data(), nullptr});
    environ = list.data();
  }

  std::vector<std::pair<const char*, char*>> changes_;  // each name, and the host's NAME=value or null
};

// They are PoCL's only way to be told, before and from its version 4.
constexpr std::array worker_variables{"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"};

// The libraries and a first compile, and for each worker a stack, buffers and an arena of malloc.
size_t bytes_to_start(int workers) { return (size_t{512} + size_t{96} * workers) << 20; }

// PoCL would start a worker for each core of the node, in every rank.
void fit_workers(TemporaryVariables& variables, const Cores& of_rank) {
  const char* chosen = std::getenv(worker_variables[0]);
  if (chosen == nullptr) chosen = std::getenv(worker_variables[1]);
  int workers = chosen != nullptr ? std::max(parse_number(trimmed(chosen)).value_or(1), 1) : count_of(of_rank);
  while (chosen == nullptr && workers > 1 && !fits_in_address_space(bytes_to_start(workers))) --workers;
  require_address_space(bytes_to_start(workers), "starting an OpenCL driver");
  if (chosen != nullptr || workers >= sysconf(_SC_NPROCESSORS_ONLN)) return;
  for (const char* name : worker_variables) variables.set(name, std::to_string(workers));
}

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

bool is_address_space_capped() { return std::min(limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA)) != RLIM_INFINITY; }

bool is_compiler_closed() { return Uses::lock()->are_closed(); }

CompilerUse::CompilerUse() {
  require_address_space(bytes_for_a_compile, "compiling");
  have_exit_wait();
  const auto uses = Uses::lock();
  if (uses->are_closed())
    fail(CLSTREAM_DRIVER_ERROR, "the driver cannot compile any more, because the process is exiting");
  ++uses->count, ++own_uses;
}

CompilerUse::~CompilerUse() {
  std::atexit(wait_for_uses_at_exit);  // for the C library's own calls of exit
  const auto uses = Uses::lock();
  --uses->count, --own_uses;
  uses->ended.notify_all();
}

HandlersKept::HandlersKept() {
  for (int number = 1; number < NSIG; ++number) sigaction(number, nullptr, &actions_[number]);
  sigaltstack(nullptr, &stack_);
  ++own_handlers_kept;
}

HandlersKept::~HandlersKept() {
  --own_handlers_kept;
  note_new_libraries(libraries_);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction present {};
    if (sigaction(number, nullptr, &present) != 0 || present.sa_handler == actions_[number].sa_handler) continue;
    if (is_of_a_driver(present)) sigaction(number, &actions_[number], nullptr);
  }
  sigaltstack(&stack_, nullptr);
}

void start_drivers(const std::function<void()>& work) {
  const SignalsBlocked blocked;  // first, so that what was put off finds the host's handlers again
  const HandlersKept handlers;
  const Cores cores = cores_of_rank();
  TemporaryVariables variables;
  fit_workers(variables, cores);
  const auto run_on = [](const cpu_set_t& set) { sched_setaffinity(0, sizeof set, &set); };
  const AtEnd move_back([&, own = as_cpu_set(cores_of_thread(0))] { run_on(own); });
  run_on(as_cpu_set(cores));  // which PoCL's workers inherit
  const CompilerUse use;
  // To sort the platforms, ocl-icd would start every driver.
  variables.set_unless_given("OCL_ICD_PLATFORM_SORT", "none");
  // Or PoCL would have LLVM install its handlers, also an LLVM that the host has loaded.
  variables.set_unless_given("POCL_SIGFPE_HANDLER", "0");
  if (!unpack_folder().empty()) variables.set("POCL_CACHE_DIR", unpack_folder());
  const AtEnd adopt(adopt_unpack_folder);
  work();
}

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
