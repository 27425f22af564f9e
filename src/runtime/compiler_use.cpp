#include "runtime/compiler_use.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <condition_variable>

#include "base/once.hpp"

namespace clstream::core {
namespace {

// glibc has gettid only since 2.30, and many clusters run 2.28.
pid_t thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

constexpr size_t bytes_for_a_compile = 192 << 20;
constexpr auto longest_wait_at_exit = std::chrono::minutes(1);  // a kernel's first launch may never end

struct Uses {
  Mutex mutex;
  std::condition_variable_any ended;
  int count = 0;
  pid_t exiting_thread = 0;

  [[nodiscard]] bool are_closed() const { return exiting_thread != 0 && exiting_thread != thread_id(); }
};

thread_local int own_uses = 0;

void wait_for_uses_at_exit() {
  if (is_forked()) return;
  Uses& uses = immortal<Uses>();
  std::unique_lock lock(uses.mutex);
  if (std::exchange(uses.exiting_thread, thread_id()) != 0) return;
  uses.ended.wait_for(lock, longest_wait_at_exit, [&] { return uses.count == own_uses; });
}

// The wait must come before the compiler's static objects go, and it makes new ones all the time. Only the destructors
// of thread-local objects run before them all. For an exit from an unknown thread, it is registered after each use.
[[gnu::constructor]] void wait_when_main_thread_exits() {
  struct Waiter {
    ~Waiter() { wait_for_uses_at_exit(); }
  };
  if (thread_id() != getpid()) return;
  thread_local const Waiter waiter;
}

// Whether the thread or the process is ending cannot be told, so the wait only moves to the head of the exit's list.
void put_wait_first() {
  if (is_forked()) return;
  Uses& uses = immortal<Uses>();
  const std::lock_guard lock(uses.mutex);
  if (uses.count > 0) std::atexit(wait_for_uses_at_exit);
}

bool is_limited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace

void expect_exit_from_this_thread() noexcept {
  struct Herald {
    ~Herald() { put_wait_first(); }
  };
  thread_local const Herald herald;
}

bool is_address_space_capped() { return is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA); }

bool fits_in_address_space(size_t bytes) {
  if (!is_address_space_capped()) return true;
  void* const room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

void require_address_space(size_t bytes, const char* purpose) {
  if (fits_in_address_space(bytes)) return;
  fail(CLSTREAM_OUT_OF_MEMORY,
       "{} takes {} MiB more address space than is in use, which ulimit -v or -d does not allow", purpose, bytes >> 20);
}

bool is_compiler_closed() {
  Uses& uses = immortal<Uses>();
  const std::lock_guard lock(uses.mutex);
  return uses.are_closed();
}

CompilerUse::CompilerUse() {
  require_address_space(bytes_for_a_compile, "compiling");
  Uses& uses = immortal<Uses>();
  const std::lock_guard lock(uses.mutex);
  if (uses.are_closed())
    fail(CLSTREAM_DRIVER_ERROR, "the driver cannot compile any more, because the process is exiting");
  ++uses.count, ++own_uses;
}

CompilerUse::~CompilerUse() {
  std::atexit(wait_for_uses_at_exit);
  Uses& uses = immortal<Uses>();
  const std::lock_guard lock(uses.mutex);
  --uses.count, --own_uses;
  uses.ended.notify_all();
}

}  // namespace clstream::core
