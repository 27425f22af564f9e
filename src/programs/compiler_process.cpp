#include "programs/compiler_process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/imports.hpp"
#include "base/thread.hpp"
#include "programs/compiler/compiler_image.hpp"
#include "programs/compiler/protocol.h"
#include "runtime/driver_guards.hpp"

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

Descriptor file_of_compiler() {
  constexpr unsigned executable = 0x10;  // which only Linux 6.3 and later know, and may insist on
  require_success(compiler_image.size() <= limit_of(RLIMIT_FSIZE), EFBIG);
  Descriptor file = file_in_memory(executable);
  if (!file.is_open()) file = file_in_memory();
  require_success(pwrite(file.get(), compiler_image.data(), compiler_image.size(), 0) == std::ssize(compiler_image),
                  EIO);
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

void reap(pid_t child) {
  while (child > 0 && waitpid(child, nullptr, __WCLONE) < 0 && errno == EINTR) continue;
}

struct Answer {
  std::optional<cl_int> status;  // none if the process has ended
  std::string text;              // the binary, the log, or its last words

  [[nodiscard]] bool has_binary() const { return status == CL_SUCCESS && !text.empty(); }
  [[nodiscard]] bool leaves_it_to_the_host() const {
    return status.has_value() && (*status == CL_DEVICE_NOT_FOUND || (*status == CL_SUCCESS && text.empty()));
  }
};

// The host cannot take it for a child of its own: no wait() returns it, and no SIGCHLD tells of its end. wait()
// overlooks a child that sends no signal at its end, but exec makes any child send one. So a go-between of that kind
// starts the program, and leaves it an orphan.
// It starts with all signals blocked and none of the host's files. It ends by itself once its socket is closed.
class CompilerProcess {
public:
  // Throws std::system_error.
  CompilerProcess(std::vector<std::string> arguments, std::vector<std::string> environment) {
    std::array<int, 2> ends{};
    const bool has_files = output_.is_open() && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
    require_success(has_files);
    const Descriptor its_end(ends[1]);
    // A host that has closed its standard files may still write to them.
    socket_ = Descriptor(fcntl(Descriptor(ends[0]).get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    require_success(socket_.is_open(), EMFILE);
    const Descriptor file = file_of_compiler();
    const auto start = std::make_unique<Start>();
    start->descriptors = {its_end.get(), output_.get(), output_.get(), file.get()};
    start->arguments = c_list(arguments);
    start->environment = c_list(environment);
    start->go_between_stays = adopts_orphans();
    start->error = error_.get();
    const SignalsBlocked all({});  // no handler of the host's may run in a child
    go_between_ = __clone(go_between, start->of_go_between.end(), start->go_between_stays ? 0 : as_vfork, start.get());
    if (go_between_ < 0) *error_ = errno;
    if (!start->go_between_stays) reap(std::exchange(go_between_, 0));
  }

  ~CompilerProcess() {
    shutdown(socket_.get(), SHUT_RDWR);  // a forked child may hold it open
    reap(go_between_);
  }

  // Throws std::system_error if the system has not run the program at all.
  Answer ask(const std::string& request) {
    const auto give = [&](const char* from, size_t bytes) { return send(socket_.get(), from, bytes, MSG_NOSIGNAL); };
    // One that has no device answers without listening.
    transfer_all(give, request.data(), request.size());
    cl_int status = 0;
    size_t bytes = 0;
    const bool has_begun = receive(&status, sizeof status) && receive(&bytes, sizeof bytes);
    std::string text(has_begun ? bytes : 0, '\0');
    if (!has_begun || !receive(text.data(), bytes)) {
      require_success(*error_ == 0, *error_);
      return {std::nullopt, take_output()};
    }
    std::fputs(take_output().c_str(), stderr);
    return {status, std::move(text)};
  }

private:
  bool receive(void* place, size_t count) {
    const auto take = [&](char* to, size_t bytes) { return recv(socket_.get(), to, bytes, 0); };
    return transfer_all(take, static_cast<char*>(place), count);
  }

  // What it has printed since the last call.
  std::string take_output() {
    std::string text;
    std::array<char, 4096> piece{};
    for (ssize_t bytes = 0; (bytes = pread(output_.get(), piece.data(), piece.size(), output_taken_)) > 0;) {
      text.append(piece.data(), bytes);
      output_taken_ += bytes;
    }
    return text;
  }

  Descriptor socket_;
  Descriptor output_ = file_in_memory();
  std::shared_ptr<int> error_ = shared_int();
  off_t output_taken_ = 0;
  pid_t go_between_ = 0;
};

// The user's may be full or read-only, and builds fail now and then when processes share it.
enum class DriversCache { users, own };

struct Compilers {
  Locked<std::multimap<DriversCache, std::unique_ptr<CompilerProcess>>> idle;
  std::atomic<DriversCache> first_choice = DriversCache::users;
};

std::vector<std::string> arguments_for(const Hardware& hardware) {
  std::vector<cl::Device> devices;
  cl::Platform(hardware.platform_handle).getDevices(CL_DEVICE_TYPE_ALL, &devices);
  const auto place = std::ranges::find(devices, hardware.handle) - devices.begin();
  const auto loaders = paths_of_libraries("/libOpenCL.so");
  return {"clstream-build", loaders.empty() ? "libOpenCL.so.1" : loaders[0], hardware.platform, std::to_string(place),
          hardware.handle.getInfo<CL_DEVICE_NAME>()};
}

// The first of two entries counts.
std::vector<std::string> environment_for(DriversCache cache) {
  std::vector<std::string> entries;
  if (cache == DriversCache::own && !unpack_folder().empty())
    entries.push_back("POCL_CACHE_DIR=" + (unpack_folder() / "compiler").string());
  for (const char* entry : environment_entries()) entries.emplace_back(entry);
  return entries;
}

// An idle one may have ended meanwhile.
Answer ask_any(Device& device, DriversCache cache, const std::string& request) {
  auto& idle = state_of<Compilers>(device).idle;
  while (true) {
    auto old = idle.lock()->extract(cache);
    auto compiler = old ? std::move(old.mapped())
                        : std::make_unique<CompilerProcess>(arguments_for(device.hardware()), environment_for(cache));
    Answer answer = compiler->ask(request);
    if (answer.status) idle.lock()->emplace(cache, std::move(compiler));
    if (answer.status || !old) return answer;
  }
}

Answer ask_twice(Device& device, const std::string& request) {
  auto& first_choice = state_of<Compilers>(device).first_choice;
  Answer answer = ask_any(device, first_choice, request);
  if (answer.has_binary()) return answer;
  answer = ask_any(device, DriversCache::own, request);
  adopt_unpack_folder();
  if (answer.has_binary()) first_choice = DriversCache::own;
  return answer;
}

std::string request_of(std::initializer_list<std::string_view> texts) {
  std::string request;
  for (const std::string_view text : texts) {
    const size_t bytes = text.size();
    request.append(reinterpret_cast<const char*>(&bytes), sizeof bytes).append(text);
  }
  return request;
}

[[noreturn]] void fail_for_crash(const Device& device, const Source& source, std::string_view last_words) {
  const bool is_capped = is_address_space_capped();
  fail(is_capped ? CLSTREAM_OUT_OF_MEMORY : CLSTREAM_BUILD_FAILED, "the compiler for {} has crashed on {}{}{}:\n{}",
       device.hardware().name, source.name, source.options,
       is_capped ? ", probably for lack of the address space that ulimit -v or -d allows" : "", trimmed(last_words));
}

}  // namespace

std::optional<std::string> compile_apart(Device& device, const Source& source, const std::string& options) try {
  const IncludeLinks links(source.includes, "self", descriptor_of_includes);
  std::error_code ignored;
  const std::string working_folder = std::filesystem::current_path(ignored);
  Answer answer =
      ask_twice(device, request_of({working_folder, links.folder(), options + links.options(), source.text}));
  if (answer.has_binary()) return std::move(answer.text);
  if (answer.leaves_it_to_the_host()) return std::nullopt;
  require_room_to_unpack(source.text.size());
  if (!answer.status) fail_for_crash(device, source, answer.text);
  source.fail_to_build(device.hardware().name, *answer.status, links.with_real_paths(answer.text));
} catch (const std::system_error& error) {
  // A driver for CPUs would run short in the same way, when it starts its linker, and then abort.
  constexpr std::array shortages{EAGAIN, EFBIG, EMFILE, ENFILE, ENOMEM};
  if (device.hardware().is_cpu() && std::ranges::count(shortages, error.code().value()) > 0)
    fail(CLSTREAM_DRIVER_ERROR, "cannot compile {}: {}. Check the limits that ulimit -a shows", source.name,
         error.what());
  return std::nullopt;
}

}  // namespace clstream::core
