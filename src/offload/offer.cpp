#include "offload/offer.hpp"

#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "base/thread.hpp"

namespace clstream::core {
namespace {

// A forked child starts anew, since another thread may have held its lock.
Judge& judge() {
  static Judge* instance = nullptr;
  [[maybe_unused]] static const int is_made =
      (instance = new Judge, pthread_atfork(nullptr, nullptr, [] { instance = new Judge; }));
  return *instance;
}

bool has_usable_device() try { return default_device().hardware().fp64; } catch (const std::exception&) {
  return false;
}

// One call on its way.
class Attempt {
public:
  Attempt(Part& part, const Offer& call)
      : part_(part),
        call_(call),
        fixed_share_(part.mode == Mode::forced ? call.fixed_share.value_or(1) : call.fixed_share) {}

  double run() {
    double share = share_of_device();
    CallTimes times;
    times.whole = seconds_of([&] {
      if (share > 0 && call_.divide) share = call_.divide(share);
      share > 0 ? run_with_device(share, times) : call_.on_host();
    });
    if (reason_ == Reason::failure) share = 0;
    if (is_timed_ && reason_ != Reason::failure) judge().learn(call_.demand, share, times);
    share > 0 ? part_.tally->count_offloaded(device_->hardware().name) : part_.tally->count_kept(reason_);
    return share;
  }

private:
  double share_of_device() {
    if (fixed_share_ == 0) return kept_for(Reason::setting);
    if (judge().has_failed(call_.demand)) return kept_for(Reason::failure);
    double share = 0;
    survives([&] { share = judged_share(); });
    return share;
  }

  double judged_share() {
    is_timed_ = !fixed_share_ && !is_reproducible();
    const bool is_worth_a_start = is_timed_ ? judge().has_earned_a_device(call_.demand) : call_.demand.is_ample;
    if (!fixed_share_ && !is_worth_a_start) return kept_for(Reason::too_little_work);
    device_ = &default_device();
    // There our kernels would have to win back seconds of compiling, and each rank's would take all the cores.
    if (!fixed_share_ && !device_->hardware().is_gpu()) return kept_for(Reason::device_is_the_cpu);
    if (!call_.prepare(*device_)) return 0;
    return is_timed_ ? judge().choose(call_.demand) : fixed_share_.value_or(1);
  }

  // The host's code stays on the caller's thread, whose OpenMP team and affinity it expects.
  void run_with_device(double share, CallTimes& times) {
    const CancellingDeferred deferred;
    const auto on_host = [&] { times.host = seconds_of(call_.on_host); };
    const auto on_device = [&] { times.device = seconds_of([&] { survives([&] { call_.on_device(*device_); }); }); };
    share < 1 ? side_by_side({on_host, on_device}) : on_device();
    if (call_.join) return call_.join();
    if (reason_ == Reason::failure) call_.on_host();
  }

  void survives(const auto& work) {
    const CancellingDeferred deferred;
    try {
      work();
    } catch (const std::exception&) {
      reason_ = Reason::failure;
      judge().note_failure(call_.demand);
      warn_of_failure(part_, current_failure().what(), !has_usable_device());
    }
  }

  double kept_for(Reason reason) {
    reason_ = reason;
    return 0;
  }

  Part& part_;
  const Offer& call_;
  std::optional<double> fixed_share_;
  bool is_timed_ = false;
  Device* device_ = nullptr;
  Reason reason_ = Reason::host_is_faster;
};

}  // namespace

double offer(Part& part, const Offer& call) {
  if (part.mode != Mode::off) return Attempt(part, call).run();
  call.on_host();
  return 0;
}

void warn_of_failure(Part& part, std::string_view cause, bool is_common) {
  constexpr size_t longest_cause = 500;  // a compiler's log may follow
  part.tally->note(Reason::failure);
  if ((is_common && world_rank().value_or(0) != 0) || part.tally->has_warned.exchange(true)) return;
  std::string line(cause.substr(0, longest_cause));
  std::ranges::replace(line, '\n', ' ');
  say("{} run on the CPU from here on, in the program's own code: {}", part.calls, line);
}

}  // namespace clstream::core
