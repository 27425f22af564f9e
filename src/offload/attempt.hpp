// One call on its way: who serves it, and what the job learns from it. `offer` drives one from beginning to end, and a
// part whose call spans several of the host's functions does so itself.
#pragma once

#include "base/thread.hpp"
#include "offload/account.hpp"
#include "offload/readiness.hpp"
#include "offload/verification.hpp"

namespace clstream::core {

// All that decides where a call goes.
struct Request {
  Demand demand;
  // Nothing keeps this call on the host.
  std::function<std::optional<Preparation>(Device&)> needs = [](Device&) { return Preparation{}; };
  std::optional<double> fixed_share{};  // of the device, if the user has set one
  // For a call that ranks may repeat, and whose bits must then agree. It is the same if the inputs are.
  std::function<uint64_t()> fingerprint{};
  // For a call that is long enough. It times a small piece on the device, or without one in the program's own code,
  // and gives the seconds that the whole would take.
  std::function<double(Device*)> rehearse{};
  bool is_rehearsal_free = false;  // the piece has run on the host already, so each rank's time counts
};

// Thrown where the device cannot serve this one call, through no fault of its own.
struct Declined : std::exception {
  explicit Declined(Reason reason) : reason(reason) {}
  Reason reason;
};

class Attempt : Immovable {
public:
  // It decides, and never throws for a fault of the device's.
  Attempt(Part& part, const Request& request);
  // For a call that has stayed on the host unasked.
  Attempt(Part& part, const Demand& demand, Reason why);

  [[nodiscard]] double share() const { return has_failed() ? 0 : choice_.share; }
  [[nodiscard]] Reason reason() const { return choice_.reason; }
  [[nodiscard]] bool is_timed() const { return is_timed_; }
  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] bool has_failed() const { return choice_.reason >= Reason::failure; }

  [[nodiscard]] int rank_count() const { return job_.ledger().rank_count; }

  // For kernels that a call turns out to need after it has begun. Where no time may decide, they are waited for.
  [[nodiscard]] bool is_ready_for(const Preparation& preparation) const;
  // The device has had no share after all.
  void keep(Reason why) { choice_ = {0, why}; }

  // If `work` throws anything but Declined, this warns and leaves the kind to the host from now on.
  bool survives(const std::function<void()>& work);
  // Before results are delivered that may differ from the host's by more than rounding. Of the ranks that repeat the
  // call, none keeps the device's if the first to end has got none.
  void agree_on_outcome(uint64_t fingerprint);

  // Whether the program's own code is to compute this call as well. Ask once.
  bool is_to_be_verified();
  // If that was too large, this warns and leaves the part to the host from now on.
  bool accepts(const Difference& difference);

  // With the share that the device has had. `extra_seconds` have gone to verifying it.
  void finish(const Demand& demand, double share, CallTimes times, double extra_seconds = 0);

private:
  Choice decide(const Request& request);
  Choice choice_by_rule(const Request& request);
  Choice agreed_choice(const Request& request);
  Choice choice_by_times(const Request& request);
  std::optional<double> expected_on_host(const Request& request);
  bool is_device_wanted(const Demand& demand);
  bool are_kernels_wanted();
  Choice choice_on_device(const Request& request, double host_seconds);
  Choice on_awaited_device(const Request& request, double share);

  Part& part_;
  Job& job_ = Job::get();
  Tally& tally_ = job_.tally_of(part_);
  Demand demand_;
  bool is_timed_ = false;
  Device* device_ = nullptr;
  Choice choice_{0};
  double deciding_seconds_ = 0;
  double layout_seconds_ = 0;  // those of them that belong to the device's time, such as building its list
  std::optional<long> compiles_before_;
};

// If times decide, and this class has none on the host yet: what the device would need at best.
std::optional<double> least_seconds_if_untimed(Part& part, const Demand& demand);

// For a sign that calls will come which pay for the device.
void start_device_early();

}  // namespace clstream::core
