#include "offload/judge.hpp"

#include <algorithm>
#include <cmath>

namespace clstream::core {
namespace {

// A way has to beat a simpler one by so much, so that noise does not decide.
constexpr double margin_of_device = 1.1;
constexpr double margin_of_both = 1.05 * margin_of_device;

// The first may include a compile, or the laying out of a list.
constexpr int device_timings_that_decide = 2;

}  // namespace

// A way that lost looks a little better with each call, until it is tried again. That costs under 1% of the time if
// it is up to ten times as slow, and corrects a measurement that was unlucky.
double Judge::Pace::expected(double guess) const {
  return timings > 0 ? measured * std::pow(0.998, passed_over) : guess;
}

// One-off costs and noise only ever slow a call, so much better news replaces the mean, and bad news is capped.
void Judge::Pace::learn(double pace) {
  const bool starts_anew = timings == 0 || passed_over > 0 || pace < 0.7 * measured;
  measured = starts_anew ? pace : (3 * measured + std::min(pace, 2 * measured)) / 4;
  timings = std::min(timings + 1, device_timings_that_decide);
  passed_over = 0;
}

double Judge::host_guess(const Demand& demand) const {
  const auto found = best_host_paces_.find(demand.kind);
  return demand.host_guess > 0 && found != best_host_paces_.end() ? found->second : demand.host_guess;
}

bool Judge::has_earned_a_device(const Demand& demand) {
  const std::lock_guard lock(mutex_);
  has_earned_ |= host_seconds_ + demand.work * host_guess(demand) >= demand.price_of_a_start;
  return has_earned_;
}

double Judge::choose(const Demand& demand) {
  const std::lock_guard lock(mutex_);
  Record& record = records_[{demand.kind, demand.size_class}];
  const bool is_device_known = record.device.timings >= device_timings_that_decide;
  const double host = record.host.expected(host_guess(demand));
  const double device = is_device_known ? record.device.expected(0) : demand.device_guess;
  Pace* chosen = margin_of_device * device < host ? &record.device : &record.host;
  if (demand.is_divisible && is_device_known) {
    if (record.both.timings == 0) record.share = host / (host + margin_of_device * device);
    const double both = margin_of_both * record.both.expected(record.share * device);
    if (both < std::min(host, margin_of_device * device)) chosen = &record.both;
  }
  for (Pace* way : {&record.host, &record.device, &record.both}) {
    if (way != chosen && demand.is_typical) ++way->passed_over;
  }
  if (chosen == &record.both) return record.share;
  return chosen == &record.device ? 1 : 0;
}

void Judge::learn(const Demand& demand, double share, const CallTimes& times) {
  const std::lock_guard lock(mutex_);
  if (share <= 0) host_seconds_ += times.whole;
  if (!demand.is_typical) return;
  Record& record = records_[{demand.kind, demand.size_class}];
  const double pace = times.whole / demand.work;
  if (share >= 1) return record.device.learn(pace);
  if (share <= 0) {
    double& best = best_host_paces_.try_emplace(demand.kind, pace).first->second;
    best = std::min(best, pace);
    return record.host.learn(pace);
  }
  // The share with which both sides would have ended together.
  const double even = share * times.host / (share * times.host + (1 - share) * times.device);
  record.share = std::clamp((share + even) / 2, 0.02, 0.98);
  record.both.learn(pace);
}

void Judge::note_failure(const Demand& demand) {
  const std::lock_guard lock(mutex_);
  failed_kinds_.insert(demand.kind);
}

bool Judge::has_failed(const Demand& demand) {
  const std::lock_guard lock(mutex_);
  return failed_kinds_.contains(demand.kind);
}

}  // namespace clstream::core
