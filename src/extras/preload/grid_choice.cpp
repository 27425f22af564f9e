#include "preload/grid_choice.hpp"

#include <bit>

namespace clstream::preload {
namespace {

// Starting a driver takes about as long. A job that has spent this on GRID is likely to spend several times more.
constexpr double seconds_that_earn_a_device = 0.5;
// A list's first call also lays it out, and may compile.
constexpr int losses_that_decide = 2;

size_t class_of(GridCall call) { return std::bit_width(static_cast<unsigned>(call.task_count)); }

}  // namespace

// On a CPU device our kernels would have to win back seconds of compiling, and each rank's would take all the cores.
std::optional<Reason> GridChoice::objection_to(GridCall call) const {
  if (cpu_seconds_ < seconds_that_earn_a_device) return Reason::too_little_work;
  if (device_is_the_cpu_()) return Reason::device_is_the_cpu;
  const Race& race = races_[class_of(call)];
  if (race.losses_in_a_row >= losses_that_decide) return Reason::cpu_is_faster;
  return call.is_plain_collocation && race.cpu_seconds == 0 ? std::optional(Reason::too_little_work) : std::nullopt;
}

void GridChoice::learn(GridCall call, bool on_device, double seconds) {
  if (!on_device) cpu_seconds_ += seconds;
  if (!call.is_plain_collocation) return;
  Race& race = races_[class_of(call)];
  const double per_task = seconds / call.task_count;
  if (on_device) {
    race.losses_in_a_row = per_task > race.cpu_seconds ? race.losses_in_a_row + 1 : 0;
  } else {
    race.cpu_seconds = per_task;
  }
}

}  // namespace clstream::preload
