// This process as a member of its job: the ranks of one launcher, or all that one `clstream run` has started.
#pragma once

#include <set>

#include "offload/ledger.hpp"
#include "offload/part.hpp"

namespace clstream::core {

class Job {
public:
  // Before the first use. Otherwise the job is the launcher's, or this process alone.
  static void set_name(const std::string& name, pid_t command);
  // It joins at the first use, and so does a forked child.
  static Job& get();
  static bool is_joined();

  [[nodiscard]] Ledger& ledger() const { return membership_.ledger(); }
  [[nodiscard]] bool is_rank() const { return is_rank_; }
  // Whether every rank that the launcher has announced is here.
  [[nodiscard]] bool has_all_ranks() const { return ledger().rank_count >= announced_ranks_; }

  // The ranks of a launcher start their drivers together, unless one drives the device for a call that they all make.
  // A script's programs each pay for their own.
  void want_device(const Demand& demand) {
    (is_common_wish(demand) ? ledger().is_device_wanted : is_device_wanted_) = true;
  }
  [[nodiscard]] bool wants_device(const Demand& demand) const {
    return (is_rank_ && ledger().is_device_wanted) || (!is_common_wish(demand) && is_device_wanted_);
  }
  [[nodiscard]] bool has_wanted_device() const { return is_device_wanted_ || wants_device({}); }

  // Counts this process among its callers.
  Tally& tally_of(const Part& part);

  // Calls use(judge).
  auto with_judge(const auto& use) {
    const LedgerLock lock(ledger());
    return use(judge_);
  }
  double agreed_share(uint64_t fingerprint, double proposed);

  // Of this process alone.
  void note_failure(const Demand& demand);
  bool has_failed(const Demand& demand);
  // How many calls of its class have come before.
  long count_in_class(const Demand& demand);

  // Whether this process was the last. A second call does nothing.
  bool leave();

private:
  Job();
  [[nodiscard]] bool is_common_wish(const Demand& demand) const { return is_rank_ && demand.ranks == 1; }

  Membership membership_;
  Judge judge_{ledger().evidence};
  std::optional<Follower> follower_;
  const pid_t process_;
  const bool is_rank_;
  const int announced_ranks_;
  std::array<std::atomic<bool>, Ledger::most_parts> is_caller_{};
  std::atomic<bool> is_device_wanted_ = false, has_left_ = false;
  std::mutex mutex_;
  std::set<std::string_view> failed_kinds_;
  std::map<uint64_t, long> counts_;
};

// Says why calls stay that come too fast to be counted.
inline void note_reason(Part& part, Reason why) {
  const unsigned bit = 1U << static_cast<int>(why);
  if (!part.is_in_a_run() || (part.reasons_noted.load(std::memory_order_relaxed) & bit) != 0) return;
  part.reasons_noted |= bit;
  Job::get().ledger().tallies[part.place].note(why);
}

}  // namespace clstream::core
