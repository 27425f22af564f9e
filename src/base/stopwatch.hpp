// The time that work takes on the host.
#pragma once

#include <chrono>

namespace clstream::core {

class Stopwatch {
public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

double seconds_of(const auto& work) {
  const Stopwatch watch;
  work();
  return watch.seconds();
}

}  // namespace clstream::core
