// One thing to check and time on a backend.
#pragma once

#include <chrono>
#include <functional>

#include "cli/measure/backend.hpp"
#include "cli/measure/workload.hpp"

namespace clstream::cli {

struct BenchCase {
  std::function<void()> queue;     // one run, without waiting for it
  std::function<bool()> is_right;  // runs once more, from the start, and looks at the result
  double flops = 0;                // of one run
  double bytes = 0;                // that one run must move at least
};

// Throws NotServed if the backend lacks what it takes.
BenchCase make_case(const Backend& backend, const Description& description);

// Of the native API, and of the extras where they are built.
BenchCase vector_case(clstream_stream* stream, const Description& description);
BenchCase gemm_case(clstream_stream* stream, const Description& description);
BenchCase fft_case(clstream_stream* stream, const Description& description);
BenchCase grid_case(const Description& description);
BenchCase pw_case(const Description& description);

// Seconds per run, over as many back-to-back runs as fill about `budget` seconds.
template <class Queue, class Wait>
double seconds_per_run(double budget, const Queue& queue, const Wait& wait) {
  using Clock = std::chrono::steady_clock;
  for (int runs = 1;; runs *= 2) {
    const auto start = Clock::now();
    for (int run = 0; run < runs; ++run) queue();
    wait();
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    if (seconds > budget / 3) return seconds / runs;
  }
}

double median(std::vector<double> values);

}  // namespace clstream::cli
