#include <dlfcn.h>
#include <sys/syscall.h>

#include <condition_variable>

#include "base/thread.hpp"
#include "runtime/driver_guards.hpp"

namespace clstream::core {
namespace {

// glibc has gettid only since 2.30, and many clusters run 2.28.
pid_t thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

constexpr size_t bytes_for_a_compile = 192 << 20;
constexpr auto longest_wait_at_exit = std::chrono::minutes(1);  // a kernel's first launch may never end

struct Uses {
  std::condition_variable_any ended;
  pid_t exiting_thread = 0;

  static auto lock() { return immortal<Locked<Uses>>().lock(); }
  [[nodiscard]] bool are_closed() const { return exiting_thread != 0 && exiting_thread != thread_id(); }
};

thread_local int own_uses = 0;
std::atomic<long> uses_begun = 0, uses_ended = 0;

void wait_for_uses_at_exit() {
  if (is_forked()) return;
  auto uses = Uses::lock();
  if (std::exchange(uses->exiting_thread, thread_id()) != 0) return;
  uses->ended.wait_for(uses, longest_wait_at_exit, [&] { return uses_begun - uses_ended == own_uses; });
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

}  // namespace

bool is_compiler_closed() { return Uses::lock()->are_closed(); }

std::optional<long> finished_compiler_uses() {
  const long ended = uses_ended;
  return ended == uses_begun ? std::optional(ended) : std::nullopt;
}

CompilerUse::CompilerUse() {
  require_address_space(bytes_for_a_compile, "compiling");
  have_exit_wait();
  const auto uses = Uses::lock();
  if (uses->are_closed())
    fail(CLSTREAM_DRIVER_ERROR, "the driver cannot compile any more, because the process is exiting");
  ++uses_begun, ++own_uses;
}

CompilerUse::~CompilerUse() {
  std::atexit(wait_for_uses_at_exit);  // for the C library's own calls of exit
  const auto uses = Uses::lock();
  ++uses_ended, --own_uses;
  uses->ended.notify_all();
}

}  // namespace clstream::core
