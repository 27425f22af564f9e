#include "offload/offer.hpp"

namespace clstream::core {
namespace {

// The host's code stays on the caller's thread, whose OpenMP team and affinity it expects.
void run_with_device(Attempt& attempt, const Offer& call, double share, CallTimes& times) {
  const CancellingDeferred deferred;
  const auto on_host = [&] { times.host = seconds_of(call.on_host); };
  const auto on_device = [&] {
    times.device = seconds_of([&] { attempt.survives([&] { call.on_device(attempt.device()); }); });
  };
  share < 1 ? side_by_side({on_host, on_device}) : on_device();
  if (call.join) return call.join();
  if (attempt.has_failed()) call.on_host();
}

// It leaves the results as they were. Nothing, if there is no memory for the copies.
std::optional<Snapshot> results_of_host(Attempt& attempt, const Offer& call) {
  std::optional<Snapshot> before;
  std::optional<Snapshot> after;
  if (!attempt.survives([&] { before.emplace(call.results()); })) return std::nullopt;
  call.on_host();
  attempt.survives([&] { after.emplace(call.results()); });
  before->restore();
  return after;
}

// It gives the seconds that have gone to verifying.
double run_aside(Attempt& attempt, const Offer& call) {
  const bool is_verified = attempt.is_to_be_verified();
  const bool may_be_repeated = call.request.fingerprint && Job::get().is_rank();
  const uint64_t fingerprint = may_be_repeated ? call.request.fingerprint() : 0;  // verifying replaces the inputs
  attempt.survives([&] { call.on_device(attempt.device()); });
  const double verifying_seconds = seconds_of([&] {
    if (is_verified && attempt.share() > 0) attempt.survives([&] { attempt.accepts(call.verify()); });
  });
  if (may_be_repeated) attempt.agree_on_outcome(fingerprint);
  if (attempt.share() > 0) return call.deliver(), verifying_seconds;
  call.on_host();
  return 0;
}

double offer_aside(Attempt& attempt, const Offer& call) {
  const Stopwatch watch;
  const double verifying_seconds = attempt.share() > 0 ? run_aside(attempt, call) : (call.on_host(), 0);
  attempt.finish(call.request.demand, attempt.share(), {.whole = watch.seconds() - verifying_seconds},
                 verifying_seconds);
  return attempt.share();
}

}  // namespace

double offer(Part& part, const Offer& call) {
  if (part.mode == Mode::off) return call.on_host(), 0;
  const InsideCall inside;
  Attempt attempt(part, call.request);
  if (call.deliver) return offer_aside(attempt, call);
  const Stopwatch watch;
  const std::optional<Snapshot> expected = attempt.is_to_be_verified() ? results_of_host(attempt, call) : std::nullopt;
  double share = attempt.share();
  CallTimes times;
  times.whole = seconds_of([&] {
    if (share > 0 && call.divide) share = call.divide(share);
    share > 0 ? run_with_device(attempt, call, share, times) : call.on_host();
  });
  if (expected && !attempt.has_failed() && !attempt.accepts(expected->difference())) expected->restore();
  attempt.finish(call.request.demand, share, times, watch.seconds() - times.whole);
  return attempt.has_failed() ? 0 : share;
}

}  // namespace clstream::core
