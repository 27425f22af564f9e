#include "preload/run_member.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cstring>
#include <fstream>
#include <thread>

#include "base/files.hpp"
#include "base/log.hpp"
#include "base/thread.hpp"
#include "offload/job.hpp"
#include "offload/report.hpp"
#include "preload/orders.hpp"

namespace clstream::core {
namespace {

// Many programs close their standard error before they end.
class KeptStandardError {
public:
  // Under a number that no script is likely to choose.
  void keep() { copy_ = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 977), identity_ = identity_of(copy_); }

  // In one write, past the program's own buffers. A reader that has gone must not change how the program ends.
  void write(std::string_view text) const {
    const SignalsBlocked blocked;
    const int file = is_intact() ? copy_ : STDERR_FILENO;
    if (transfer_all(std::bind_front(::write, file), text.data(), text.size()) || errno != EPIPE) return;
    signal(SIGPIPE, SIG_IGN);
  }
  // In a child, which may outlive the job while a pipe's reader waits.
  void drop() {
    if (is_intact()) close(copy_);
    copy_ = -1;
  }

private:
  static std::pair<dev_t, ino_t> identity_of(int file) {
    struct stat status {};
    fstat(file, &status);
    return {status.st_dev, status.st_ino};
  }
  // The program may have closed it too, and opened a file under its number.
  [[nodiscard]] bool is_intact() const { return copy_ >= 0 && identity_of(copy_) == identity_; }

  int copy_ = -1;
  std::pair<dev_t, ino_t> identity_;
};

struct Member {
  Orders orders;
  Parts parts;
  KeptStandardError standard_error{};
};
Member* member = nullptr;

Mode mode_of(const Part& part, const Orders& orders) {
  if (!orders.parts.empty() && std::ranges::count(split(orders.parts, ","), part.name) == 0) return Mode::off;
  if (orders.is_estimate) return Mode::estimate;
  return orders.parts.empty() ? Mode::where_it_gains : Mode::forced;
}

void follow(const Orders& orders, Parts parts) {
  member = new Member{orders, parts};
  if (orders.command == getpid()) member->standard_error.keep();
  pthread_atfork(nullptr, nullptr, [] { member->standard_error.drop(); });
  if (!orders.job.empty()) Job::set_name(orders.job, orders.command);
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i]->mode = mode_of(*parts[i], orders);
    parts[i]->place = i + 1;
    parts[i]->verify_every = orders.verify_every;
  }
}

// A rank that has nothing to do may end before the others have begun.
void wait_for_late_ranks(const Job& job) {
  constexpr double seconds_of_a_launch = 0.3;
  const auto may_lack_ranks = [&] { return job.is_rank() && !(world_size() && job.has_all_ranks()); };
  while (may_lack_ranks() && job.ledger().age.seconds() < seconds_of_a_launch)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

bool has_running_child() {
  siginfo_t child{};
  return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid == 0;
}

bool wants_table() try { return wants(Detail::summary); } catch (const std::exception&) {
  return false;
}

// A process that comes after the job's end speaks for itself, if it has anything to tell.
void speak_for(const Ledger& ledger) {
  const Report report(ledger, member->parts);
  if (!ledger.has_first_rank || !(ledger.has_command || report.has_calls())) return;
  std::string text = wants_table() ? report.table() : "";
  const std::string& path = member->orders.report;
  if (!path.empty() && !(std::ofstream(path) << report.json() << std::flush))
    text += fmt::format("clstream: the report {} cannot be written: {}\n", path, std::strerror(errno));
  const bool is_too_early = !report.has_calls() && has_running_child();
  text += is_too_early ? "clstream: offloaded nothing so far. The command's children go on, and speak for themselves\n"
                       : report.line();
  member->standard_error.write(text);
}

[[gnu::destructor]] void leave_at_exit() {
  if (must_leave_run()) leave_run();
}

}  // namespace

// A rank joins at once, so that the others know that it is here.
void enter_run(Parts parts) {
  static std::atomic<bool> has_entered = false;
  if (has_entered.exchange(true)) return;
  if (const auto orders = Orders::received()) follow(*orders, parts);
  const bool is_launched_by_command = member == nullptr || member->orders.is_launcher;
  if (is_launched_by_command && world_size() > 1) Job::get();
}

// On one node the ledger shows who is there. A launcher that we have started may not pass us on to other nodes.
bool are_all_ranks_in_run(int ranks) {
  if (member == nullptr || world_size() < ranks) return false;
  return spans_nodes() ? !member->orders.is_launcher : Job::get().has_all_ranks();
}

bool must_leave_run() { return Job::is_joined() || (member != nullptr && member->orders.command == getpid()); }

void leave_run() noexcept try {
  const CancellingDeferred deferred;
  Job& job = Job::get();
  if (member != nullptr && member->orders.command == getpid()) wait_for_late_ranks(job);
  if (job.leave() && member != nullptr) speak_for(job.ledger());
} catch (const std::exception&) {
  return;  // the program's end matters more
}

}  // namespace clstream::core
