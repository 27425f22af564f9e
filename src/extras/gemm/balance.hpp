// Learns from the times of earlier calls how much of a GEMM the device should get.
#pragma once

#include <array>
#include <map>
#include <mutex>

#include "gemm/problem.hpp"

namespace clstream::extras {

struct CallTimes {
  double cpu = 0, device = 0, whole = 0;
};

// For each class of similar GEMMs it keeps the time of three ways: the CPU alone, the device alone, and both. Both is
// measured by itself because the device's copies take cores and memory from the BLAS.
class Balance {
public:
  // Whether a GEMM is so small, or so much data for its work, that a device never pays. This costs no time.
  static bool is_trifle(const Gemm& gemm) { return gemm.flops() < 3e7 || gemm.flops() < 2 * gemm.bytes(); }

  // The choice where times must play no part: a product of about 1000^3, with enough arithmetic to hide the bus.
  static bool is_ample(const Gemm& gemm) { return gemm.flops() >= 2e9 && gemm.flops() >= 30 * gemm.bytes(); }

  // Whether enough work has come, with this GEMM, to be worth the second or so that starting a device takes.
  bool has_earned_a_device(const Gemm& gemm);
  // The device's share.
  double choose(const Gemm& gemm);
  void learn(const Gemm& gemm, double share, const CallTimes& times);

private:
  // A way's time for each flop.
  struct Pace {
    double measured = 0;  // 0 if it is untried
    int passed_over = 0;

    [[nodiscard]] double hope(double untried) const;
    void learn(double pace);
  };
  struct Record {
    Pace cpu, device, both;
    double share = 0;  // of both
  };

  Record& record_of(const Gemm& gemm);
  [[nodiscard]] double best_cpu_pace(const Gemm& gemm) const;

  std::mutex mutex_;
  std::map<std::array<int, 4>, Record> records_;
  std::map<clstream_type, double> best_cpu_paces_;
  double cpu_seconds_ = 0;
};

}  // namespace clstream::extras
