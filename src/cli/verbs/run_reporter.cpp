#include "cli/verbs/run_reporter.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <vector>

#include "preload/parts.hpp"

namespace clstream::cli {
namespace {

// A launcher or a pipe's reader may be waiting for one of the others to close.
void close_all_but(std::initializer_list<int> kept) {
  std::vector<int> open;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    open.push_back(std::stoi(entry.path().filename()));
  for (const int descriptor : open) {
    if (std::ranges::count(kept, descriptor) == 0) close(descriptor);
  }
}

[[noreturn]] void await_end(int command, int memory, core::Ledger& ledger) {
  close_all_but({STDERR_FILENO, command, memory});
  pollfd end{command, POLLIN, 0};
  while (poll(&end, 1, -1) < 0 && errno == EINTR) {
  }
  ledger.conclude(core::parts());
  _exit(0);
}

// Through a child that ends at once, in a session of its own, which the terminal's signals do not reach.
void start_reporter(int command, int memory, core::Ledger& ledger) {
  const pid_t child = fork();
  if (child > 0) waitpid(child, nullptr, 0);
  if (child != 0) return;
  setsid();
  const pid_t reporter = fork();
  if (reporter == 0) await_end(command, memory, ledger);
  ledger.reporter = reporter;
  _exit(0);
}

}  // namespace

SharedLedger report_when_this_process_ends(int rank) {
  constexpr long pidfd_open_call = 434;  // on every architecture, and missing from older headers
  const auto command = static_cast<int>(syscall(pidfd_open_call, getpid(), 0));
  const int memory = memfd_create(core::ledger_name(core::parts()).c_str(), MFD_CLOEXEC);
  const bool is_ready = command >= 0 && ftruncate(memory, sizeof(core::Ledger)) == 0;
  core::Ledger* const ledger = is_ready ? core::map_ledger(memory) : nullptr;
  if (ledger == nullptr) return {};
  ledger->command = getpid();
  ledger->rank = rank;
  start_reporter(command, memory, *ledger);
  return ledger->reporter > 0 ? SharedLedger{ledger, fmt::format("/proc/{}/fd/{}", ledger->reporter, memory)}
                              : SharedLedger{};
}

}  // namespace clstream::cli
