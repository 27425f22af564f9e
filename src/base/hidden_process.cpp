// wait() overlooks a child that sends no signal at its end, but exec makes any child send one. So a go-between of that
// kind starts the program, and leaves it an orphan.
#include "base/hidden_process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <system_error>

#include "base/settings.hpp"

// glibc's other name for clone, which sanitizers do not mistake for a fork.
extern "C" int __clone(int (*)(void*), void* stack, int flags, void* argument, ...);  // NOLINT

namespace clstream::core {
namespace {

constexpr int as_vfork = CLONE_VM | CLONE_VFORK;

// What the two children need. They may share the host's memory and locks, so they make only system calls.
struct Start {
  struct alignas(64) Stack : std::array<char, 1 << 15> {};

  std::array<long, 4> descriptors{};  // input, output, errors and the program, which become 0 to 3
  std::vector<char*> arguments;
  std::vector<char*> environment;
  long most_descriptors = std::min(sysconf(_SC_OPEN_MAX), 1L << 20);
  bool go_between_stays = false;
  int* error = nullptr;
  Stack of_go_between{}, of_program{};
};

void close_from(long first, long end) {
  constexpr long close_range = 436;  // since Linux 5.9, and the same on all processors
  if (syscall(close_range, first, ~0U, 0) == 0) return;
  while (first < end) syscall(SYS_close, first++);
}

int become_program(void* data) {
  Start& start = *static_cast<Start*>(data);
  const long count = std::ssize(start.descriptors);
  for (long& descriptor : start.descriptors) descriptor = syscall(SYS_fcntl, descriptor, F_DUPFD, count);
  if (start.descriptors.back() < 0) return *start.error = errno, 1;
  for (long i = 0; i < count; ++i) syscall(SYS_dup3, start.descriptors[i], i, 0);
  close_from(count, start.most_descriptors);
  syscall(SYS_execveat, count - 1, "", start.arguments.data(), start.environment.data(), AT_EMPTY_PATH);
  *start.error = errno;
  return 1;
}

int go_between(void* data) {
  Start& start = *static_cast<Start*>(data);
  const int program = __clone(become_program, start.of_program.end(), as_vfork | SIGCHLD, data);
  if (program < 0) *start.error = errno;
  if (*start.error == 0 && !start.go_between_stays) return 0;
  close_from(0, start.most_descriptors);
  syscall(SYS_wait4, program, nullptr, 0, nullptr);
  return 0;
}

// As the first process of a container does.
bool adopts_orphans() {
  int is_reaper = 0;
  return getpid() == 1 || (prctl(PR_GET_CHILD_SUBREAPER, &is_reaper) == 0 && is_reaper != 0);
}

void require_success(bool succeeded, int error = errno) {
  if (!succeeded) throw std::system_error(error, std::generic_category(), "cannot start a process");
}

Descriptor file_in_memory(unsigned flags = 0) { return Descriptor(memfd_create("clstream", MFD_CLOEXEC | flags)); }

Descriptor executable_file(std::span<const unsigned char> program) {
  constexpr unsigned executable = 0x10;  // which only Linux 6.3 and later know, and may insist on
  require_success(program.size() <= limit_of(RLIMIT_FSIZE), EFBIG);
  Descriptor file = file_in_memory(executable);
  if (!file.is_open()) file = file_in_memory();
  require_success(pwrite(file.get(), program.data(), program.size(), 0) == std::ssize(program), EIO);
  return file;
}

// Also with a child that gets a copy of the memory.
std::shared_ptr<int> shared_int() {
  void* const page = mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require_success(page != MAP_FAILED, ENOMEM);
  return {static_cast<int*>(page), [](int* place) { munmap(place, sizeof(int)); }};
}

std::vector<char*> c_list(std::vector<std::string>& texts) {
  std::vector<char*> list(texts.size() + 1);
  for (size_t i = 0; i < texts.size(); ++i) list[i] = texts[i].data();
  return list;
}

// No handler of the host's may run in a child.
pid_t clone_go_between(Start& start) {
  sigset_t all;
  sigset_t callers;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  const pid_t child = __clone(go_between, start.of_go_between.end(), start.go_between_stays ? 0 : as_vfork, &start);
  if (child < 0) *start.error = errno;
  pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  return child;
}

void reap(pid_t child) {
  while (child > 0 && waitpid(child, nullptr, __WCLONE) < 0 && errno == EINTR) continue;
}

}  // namespace

HiddenProcess::HiddenProcess(std::span<const unsigned char> program, std::vector<std::string> arguments,
                             std::vector<std::string> environment)
    : output_(file_in_memory()), error_(shared_int()) {
  std::array<int, 2> ends{};
  const bool has_files = output_.is_open() && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
  require_success(has_files);
  const Descriptor its_end(ends[1]);
  // A host that has closed its standard files may still write to them.
  socket_ = Descriptor(fcntl(Descriptor(ends[0]).get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  require_success(socket_.is_open(), EMFILE);
  const Descriptor file = executable_file(program);
  const auto start = std::make_unique<Start>();
  start->descriptors = {its_end.get(), output_.get(), output_.get(), file.get()};
  start->arguments = c_list(arguments);
  start->environment = c_list(environment);
  start->go_between_stays = adopts_orphans();
  start->error = error_.get();
  go_between_ = clone_go_between(*start);
  if (!start->go_between_stays) reap(std::exchange(go_between_, 0));
}

void HiddenProcess::require_started() const { require_success(*error_ == 0, *error_); }

HiddenProcess::~HiddenProcess() {
  shutdown(socket(), SHUT_RDWR);  // a forked child may hold it open
  reap(go_between_);
}

std::string HiddenProcess::take_output() {
  std::string text;
  std::array<char, 4096> piece{};
  for (ssize_t bytes = 0; (bytes = pread(output_.get(), piece.data(), piece.size(), output_taken_)) > 0;) {
    text.append(piece.data(), bytes);
    output_taken_ += bytes;
  }
  return text;
}

}  // namespace clstream::core
