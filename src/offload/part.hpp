// A kind of host's call that may go to the device, and the count of where its calls went.
#pragma once

#include <array>
#include <atomic>
#include <string_view>

namespace clstream::core {

enum class Mode { off, where_it_gains, forced };

// Why a call has stayed with the program's own code. Later ones tell more.
enum class Reason { no_call, too_little_work, too_small, host_is_faster, device_is_the_cpu, setting, failure };

// Processes may share it. All its bytes start as 0.
struct Tally {
  void count_offloaded(std::string_view device_name) {
    if (offloaded++ == 0) device_name.copy(device.data(), device.size() - 1);
  }
  void count_kept(Reason why) {
    ++kept;
    note(why);
  }
  // For calls that come too fast to be counted.
  void note(Reason why) {
    Reason known = reason.load(std::memory_order_relaxed);
    while (known < why && !reason.compare_exchange_weak(known, why)) continue;
  }

  std::atomic<bool> is_on, has_warned;
  std::atomic<long> offloaded, kept;
  std::atomic<Reason> reason;
  std::array<char, 128> device;
};

struct Part {
  const char* name;   // for --offload
  const char* title;  // "GRID"
  const char* calls;  // "GRID calls"
  const char* why_no_call = "no call came";

  // `clstream run` sets these two before the first call.
  Mode mode = Mode::where_it_gains;
  Tally* tally = &own_tally;
  Tally own_tally{};

  [[nodiscard]] bool is_in_a_run() const { return tally != &own_tally; }
};

}  // namespace clstream::core
