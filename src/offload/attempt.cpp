#include "offload/attempt.hpp"

#include "runtime/driver_guards.hpp"
#include "runtime/sharing.hpp"

namespace clstream::core {
namespace {

bool has_usable_device() try { return default_device().hardware().fp64; } catch (const std::exception&) {
  return false;
}

// There our kernels would have to win back seconds of compiling, and each rank's would take all the cores.
std::atomic<bool> is_device_the_cpu = false;

bool is_gpu(const Device& device) {
  is_device_the_cpu = !device.hardware().is_gpu();
  return !is_device_the_cpu;
}

// Waiting for half of what the host's code would take is a fair bet for kernels. A driver takes seconds.
double patience_for_kernels(double host_seconds) { return host_seconds / 2; }
double patience_for_driver(double host_seconds) { return host_seconds >= 5 ? host_seconds / 2 : 0; }

// The processes take turns on the device, and each change of turn takes its time.
Demand as_judged(Demand demand, const Part& part, const Tally& tally) {
  demand.part = part.name;
  const int callers = tally.callers / demand.ranks;
  if (callers > 1) demand.least_seconds = callers * (demand.least_seconds + seconds_of_a_turn);
  return demand;
}

}  // namespace

Attempt::Attempt(Part& part, const Request& request) : part_(part), demand_(as_judged(request.demand, part, tally_)) {
  deciding_seconds_ = seconds_of([&] { survives([&] { choice_ = decide(request); }); });
  compiles_before_ = finished_compiler_uses();
}

Attempt::Attempt(Part& part, const Demand& demand, Reason why) : part_(part), demand_(demand), choice_{0, why} {
  is_timed_ = why != Reason::being_checked && why != Reason::estimate;
  compiles_before_ = finished_compiler_uses();
}

Choice Attempt::decide(const Request& request) {
  if (part_.mode == Mode::estimate) return {0, Reason::estimate};
  if (request.fixed_share == 0) return {0, Reason::setting};
  if (job_.has_failed(demand_)) return {0, Reason::failure};
  if (part_.mode == Mode::forced || request.fixed_share || is_reproducible()) return choice_by_rule(request);
  is_timed_ = true;
  return request.fingerprint && job_.is_rank() ? agreed_choice(request) : choice_by_times(request);
}

Choice Attempt::choice_by_rule(const Request& request) {
  if (tally_.has(Reason::mismatch)) return {0, Reason::mismatch};
  if (part_.mode != Mode::forced && !request.fixed_share) {
    if (!demand_.is_ample) return {0, Reason::too_small};
    if (!is_gpu(awaited_device(rank_count()))) return {0, Reason::no_gpu};
  }
  return on_awaited_device(request, request.fixed_share.value_or(1));
}

Choice Attempt::on_awaited_device(const Request& request, double share) {
  job_.want_device(demand_);
  device_ = &awaited_device(rank_count());
  const std::optional<Preparation> preparation = request.needs(*device_);
  if (!preparation) return {0, Reason::unservable};
  await_preparation(*device_, *preparation);
  return {share};
}

// Ranks that share no ledger could not agree.
Choice Attempt::agreed_choice(const Request& request) {
  const Choice own = job_.has_all_ranks() ? choice_by_times(request) : Choice{0, Reason::ranks_apart};
  const double share = job_.agreed_share(request.fingerprint(), own.share);
  if (share == 0) return own.share == 0 ? own : Choice{0, Reason::device_not_ready};
  return own.share == 0 ? on_awaited_device(request, share) : Choice{share};
}

Choice Attempt::choice_by_times(const Request& request) {
  if (tally_.is_given_up) return {0, tally_.has(Reason::mismatch) ? Reason::mismatch : Reason::failure};
  if (is_device_the_cpu) return {0, Reason::no_gpu};
  const double host_seconds = expected_on_host(request).value_or(0);
  if (!is_device_wanted(demand_)) return {0, Reason::too_little_work};
  device_ = started_device(rank_count(), patience_for_driver(host_seconds));
  if (device_ == nullptr) return {0, Reason::device_not_ready};
  return is_gpu(*device_) ? choice_on_device(request, host_seconds) : Choice{0, Reason::no_gpu};
}

std::optional<double> Attempt::expected_on_host(const Request& request) {
  const auto known = [&] { return job_.with_judge([&](Judge& judge) { return judge.host_seconds(demand_); }); };
  if (const auto seconds = known(); (seconds && !request.is_rehearsal_free) || !request.rehearse) return seconds;
  const double seconds = request.rehearse(nullptr);
  job_.with_judge([&](Judge& judge) { judge.expect_of_host(demand_, seconds); });
  return known();
}

bool Attempt::is_device_wanted(const Demand& demand) {
  if (has_program_own_driver) return true;
  const auto is_worth = [&](Judge& judge) { return judge.is_worth_a_start(demand, rank_count()); };
  if (!job_.wants_device(demand) && job_.with_judge(is_worth)) job_.want_device(demand);
  return job_.wants_device(demand);
}

bool Attempt::are_kernels_wanted() {
  if (tally_.are_kernels_wanted) return true;
  const bool are_cached = are_kernels_cached(*device_, part_);
  if (!job_.with_judge([&](Judge& judge) { return judge.is_worth_kernels(demand_, are_cached); })) return false;
  if (!are_cached) note_kernels_cached(*device_, part_);
  return tally_.are_kernels_wanted = true;
}

Choice Attempt::choice_on_device(const Request& request, double host_seconds) {
  const auto choose = [&] { return job_.with_judge([&](Judge& judge) { return judge.choose(demand_); }); };
  const Choice choice = choose();
  if (choice.share == 0) return choice;
  if (!are_kernels_wanted()) return {0, Reason::too_little_work};
  std::optional<Preparation> preparation;
  layout_seconds_ = seconds_of([&] { preparation = request.needs(*device_); });
  if (!preparation) return {0, Reason::unservable};
  if (!is_prepared(*device_, *preparation, patience_for_kernels(host_seconds))) return {0, Reason::device_not_ready};
  const auto is_untried = [&](Judge& judge) { return judge.is_device_untried(demand_); };
  const bool is_risky = host_seconds >= 0.3 && tally_.saved_seconds <= 0;
  if (!is_risky || !request.rehearse || !job_.with_judge(is_untried)) return choice;
  const double seconds = request.rehearse(device_);
  job_.with_judge([&](Judge& judge) { judge.expect_of_device(demand_, seconds); });
  return choose();
}

bool Attempt::is_ready_for(const Preparation& preparation) const {
  return !is_timed_ || is_prepared(*device_, preparation, 0);
}

bool Attempt::survives(const std::function<void()>& work) {
  const CancellingDeferred deferred;
  try {
    work();
    return true;
  } catch (const Declined& declined) {
    keep(declined.reason);
    is_timed_ = false;
    return false;
  } catch (const std::exception&) {
    choice_.reason = Reason::failure;
    job_.note_failure(demand_);
    // The other ranks would only wait for this one, and get other bits.
    if (job_.is_rank() && !is_forked()) tally_.is_given_up = true;
    warn_of(part_, Reason::failure, current_failure().what(), !has_usable_device());
    return false;
  }
}

// A failure tends to end a call early, so it is the first to be told.
void Attempt::agree_on_outcome(uint64_t fingerprint) {
  survives([&] {
    if (job_.agreed_share(~fingerprint, share()) < share()) throw Declined(Reason::failed_elsewhere);
  });
}

bool Attempt::is_to_be_verified() {
  return part_.verify_every > 0 && share() > 0 && job_.count_in_class(demand_) % part_.verify_every == 0;
}

bool Attempt::accepts(const Difference& difference) {
  tally_.verified += demand_.ranks;
  raise_to(tally_.largest_difference, difference.relative);
  if (difference.is_tolerable) return true;
  choice_.reason = Reason::mismatch;
  tally_.is_given_up = true;
  warn_of(part_, Reason::mismatch,
          fmt::format("--verify has found a mismatch of {:.1e} in a {} on {}, and kept the program's result",
                      difference.relative, demand_.kind, device_->hardware().name),
          false);
  return false;
}

void Attempt::finish(const Demand& demand, double share, CallTimes times, double extra_seconds) {
  if (has_failed()) share = 0;
  if (share > 0) times.whole += layout_seconds_, deciding_seconds_ -= layout_seconds_;
  std::optional<double> host_seconds;
  const auto learn = [&] {
    times.is_disturbed = !compiles_before_ || finished_compiler_uses() != compiles_before_;
    const bool has_missed_enough = job_.with_judge([&](Judge& judge) {
      host_seconds = judge.host_seconds(demand);
      const Revision revision = judge.learn(as_judged(demand, part_, tally_), share, times);
      tally_.roughly_compared += revision.rough_calls;
      tally_.saved_seconds += demand.ranks * revision.seconds;
      return judge.has_missed_a_start(rank_count());
    });
    // The next call may be far off, and the driver can start meanwhile.
    if (choice_.reason == Reason::too_little_work && demand.repeats > 1 && has_missed_enough) start_device_early();
  };
  if (is_timed_ && !has_failed() && demand.work > 0) survives(learn);
  book(tally_, {share, choice_.reason, times, demand.ranks, host_seconds, deciding_seconds_ + extra_seconds, device_});
}

std::optional<double> least_seconds_if_untimed(Part& part, const Demand& demand) try {
  if (part.mode != Mode::where_it_gains || is_reproducible()) return std::nullopt;
  Job& job = Job::get();
  if (job.with_judge([&](Judge& judge) { return judge.host_seconds(demand); })) return std::nullopt;
  return as_judged(demand, part, job.tally_of(part)).least_seconds;
} catch (const std::exception&) {
  return std::nullopt;  // an attempt meets the cause
}

void start_device_early() try {
  const CancellingDeferred deferred;
  Job& job = Job::get();
  job.want_device({});
  if (!is_reproducible()) started_device(job.ledger().rank_count, 0);
} catch (const std::exception&) {
  return;  // the first call that needs the device meets the cause
}

}  // namespace clstream::core
