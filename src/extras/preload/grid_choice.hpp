// Whether a GRID call gains from the device, judged by the times of earlier ones.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "preload/ledger.hpp"

namespace clstream::preload {

struct GridCall {
  int task_count;
  bool is_plain_collocation;  // every run makes such calls, so they decide for all others
};

class GridChoice {
public:
  // Asking whether the device is the CPU starts its driver.
  explicit GridChoice(std::function<bool()> device_is_the_cpu) : device_is_the_cpu_(std::move(device_is_the_cpu)) {}

  // Nothing if the device should serve the call.
  [[nodiscard]] std::optional<Reason> objection_to(GridCall call) const;
  void learn(GridCall call, bool on_device, double seconds);

private:
  // Lists of about the same length. Its times are those of a task.
  struct Race {
    double cpu_seconds = 0;
    int losses_in_a_row = 0;
  };

  std::function<bool()> device_is_the_cpu_;
  double cpu_seconds_ = 0;
  std::array<Race, 32> races_{};
};

}  // namespace clstream::preload
