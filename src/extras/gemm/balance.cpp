#include "gemm/balance.hpp"

#include <cmath>

namespace clstream::extras {
namespace {

// Guesses for ways that are untried. They are hopeful, so that a way which might win gets its chance.
constexpr double cpu_flops_per_second = 1e11;
constexpr double device_latency = 1e-4;
constexpr double bus_bytes_per_second = 3e10;

// A way with the device has to beat the CPU by this much, so that noise does not decide.
constexpr double margin = 1.1;

}  // namespace

// A way that lost looks a little better with each call, until it is tried again. That costs under 1% of the time if
// it is up to ten times as slow, and corrects a measurement that was unlucky.
double Balance::Pace::hope(double untried) const {
  return measured > 0 ? measured * std::pow(0.998, passed_over) : untried;
}

// One-off costs and noise only ever slow a call, so much better news replaces the mean, and bad news is capped.
void Balance::Pace::learn(double pace) {
  const bool starts_anew = measured == 0 || passed_over > 0 || pace < 0.7 * measured;
  measured = starts_anew ? pace : (3 * measured + std::min(pace, 2 * measured)) / 4;
  passed_over = 0;
}

Balance::Record& Balance::record_of(const Gemm& gemm) {
  const auto half_octave = [](int64_t length) { return static_cast<int>(std::lround(2 * std::log2(length))); };
  return records_[{gemm.type, half_octave(gemm.m), half_octave(gemm.n), half_octave(gemm.k)}];
}

double Balance::best_cpu_pace(const Gemm& gemm) const {
  const auto found = best_cpu_paces_.find(gemm.type);
  return found != best_cpu_paces_.end() ? found->second : 1 / cpu_flops_per_second;
}

bool Balance::has_earned_a_device(const Gemm& gemm) {
  const std::lock_guard lock(mutex_);
  if (cpu_seconds_ + gemm.flops() * best_cpu_pace(gemm) >= 1) cpu_seconds_ = 1;
  return cpu_seconds_ >= 1;
}

double Balance::choose(const Gemm& gemm) {
  const std::lock_guard lock(mutex_);
  Record& record = record_of(gemm);
  const double cpu = record.cpu.hope(best_cpu_pace(gemm));
  const double device =
      margin * record.device.hope((device_latency + gemm.bytes() / bus_bytes_per_second) / gemm.flops());
  const double alone = std::min(cpu, device);
  const bool may_share = record.device.measured > 0;
  if (record.both.measured == 0) record.share = cpu / (cpu + device);
  const double both = may_share ? 1.05 * margin * record.both.hope(record.share * device / margin) : alone;
  Pace& chosen = both < alone ? record.both : (device < cpu ? record.device : record.cpu);
  for (Pace* way : {&record.cpu, &record.device, &record.both}) way->passed_over += way != &chosen ? 1 : 0;
  return &chosen == &record.both ? record.share : double(&chosen == &record.device);
}

void Balance::learn(const Gemm& gemm, double share, const CallTimes& times) {
  const std::lock_guard lock(mutex_);
  Record& record = record_of(gemm);
  const double pace = times.whole / gemm.flops();
  if (share >= 1) return record.device.learn(pace);
  if (share <= 0) {
    cpu_seconds_ += times.whole;
    double& best = best_cpu_paces_.try_emplace(gemm.type, pace).first->second;
    best = std::min(best, pace);
    return record.cpu.learn(pace);
  }
  // The share with which both sides would have ended together.
  const double device_rate = share / times.device;
  const double even = device_rate / (device_rate + (1 - share) / times.cpu);
  record.share = std::clamp((share + even) / 2, 0.02, 0.98);
  record.both.learn(pace);
}

}  // namespace clstream::extras
