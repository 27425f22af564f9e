#include "offload/job.hpp"

#include <unistd.h>

#include "base/settings.hpp"
#include "base/thread.hpp"
#include "offload/readiness.hpp"
#include "offload/teardown.hpp"

namespace clstream::core {
namespace {

struct JobName {
  std::optional<std::string> text;
  pid_t command = 0;
};

std::atomic<Job*> own_job = nullptr;

// After all other destructors. In a run, the process has left before, since it may have to speak.
[[gnu::destructor(101)]] void leave_job() try {
  if (!Job::is_joined()) return;
  Job& job = Job::get();
  job.leave();
  // One process's teardown is short, and a GPU in exclusive mode must be free for the next.
  if (job.ledger().rank_count > 1 && job.has_wanted_device()) hand_over_teardown();
} catch (const std::exception&) {
  return;  // a later job removes the ledger
}

}  // namespace

Job::Job()
    : membership_(immortal<JobName>().text ? *immortal<JobName>().text : identity_of_job(),
                  immortal<JobName>().command == getpid()),
      process_(getpid()),
      is_rank_(world_rank().has_value()),
      announced_ranks_(world_size().value_or(1)) {
  if (membership_.is_shared() && !immortal<JobName>().text) remove_deserted_ledgers();  // as `clstream run` does
}

void Job::set_name(const std::string& name, pid_t command) { immortal<JobName>() = {name, command}; }

// Without a lock, which a fork could find taken. Of two threads that join at once, both get the same seat.
Job& Job::get() {
  Job* known = own_job;
  if (known != nullptr) return *known;
  const CancellingDeferred deferred;
  static std::atomic<bool> forgets_at_fork = false;
  if (!forgets_at_fork.exchange(true)) pthread_atfork(nullptr, nullptr, [] { own_job = nullptr; });
  std::unique_ptr<Job> made(new Job);
  return own_job.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

// The child of a vfork has its parent's.
bool Job::is_joined() {
  const Job* const job = own_job;
  return job != nullptr && job->process_ == getpid();
}

Tally& Job::tally_of(const Part& part) {
  Tally& tally = ledger().tallies.at(part.place);
  if (!is_caller_[part.place] && !is_caller_[part.place].exchange(true)) raise_to(tally.most_callers, ++tally.callers);
  return tally;
}

double Job::agreed_share(uint64_t fingerprint, double proposed) {
  const LedgerLock lock(ledger());
  if (!follower_) follower_.emplace(ledger().precedents);
  return follower_->agreed_share(fingerprint, proposed);
}

void Job::note_failure(const Demand& demand) {
  const std::lock_guard lock(mutex_);
  failed_kinds_.insert(demand.kind);
}

bool Job::has_failed(const Demand& demand) {
  const std::lock_guard lock(mutex_);
  return failed_kinds_.contains(demand.kind);
}

long Job::count_in_class(const Demand& demand) {
  const std::lock_guard lock(mutex_);
  return counts_[demand.class_key()]++;
}

bool Job::leave() {
  if (has_left_.exchange(true)) return false;
  for (size_t i = 0; i < is_caller_.size(); ++i) ledger().tallies[i].callers -= is_caller_[i] ? 1 : 0;
  if (has_program_own_driver) ledger().has_program_own_driver = true;
  return membership_.leave();
}

}  // namespace clstream::core
