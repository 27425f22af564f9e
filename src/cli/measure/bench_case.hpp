// One thing to check and time on a backend.
#pragma once

#include <functional>

#include "base/stopwatch.hpp"
#include "cli/measure/backend.hpp"
#include "cli/measure/workload.hpp"

namespace clstream::cli {

struct BenchCase {
  std::function<void()> queue;     // one run, without waiting for it
  std::function<bool()> is_right;  // runs once more, from the start, and looks at the result
  double flops = 0;                // of one run
  double bytes = 0;                // that one run must move at least
  bool has_bound = false;          // it is one kernel, which the ceilings of the device limit
};

// For DBCSR's entry points, and DBM's. Throws NotServed if the backend lacks what it takes.
BenchCase dbcsr_case(const Backend& backend, const Description& description);

// Seconds per run, over as many back-to-back runs as fill about `budget` seconds.
double seconds_per_run(double budget, const auto& queue, const auto& wait) {
  for (int runs = 1;; runs *= 2) {
    const core::Stopwatch watch;
    for (int run = 0; run < runs; ++run) queue();
    wait();
    if (const double seconds = watch.seconds(); seconds > budget / 3) return seconds / runs;
  }
}

double median(std::vector<double> values);

}  // namespace clstream::cli
