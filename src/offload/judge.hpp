// Whether a call gains from the device, judged by the times of earlier ones. It reads no clock itself.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <set>
#include <string_view>

namespace clstream::core {

// What a call asks for.
struct Demand {
  std::string_view kind;          // of calls that work, and fail, alike; the text must last
  std::array<int, 3> size_class;  // of those that take about the same time for each unit of work
  double work;                    // in any unit of the kind's own
  // Seconds for each unit, until they have been measured. A way with the guess 0 is tried at once, the host's first.
  double host_guess = 0, device_guess = 0;
  double price_of_a_start = 0.5;  // the seconds that calls must have spent on the host before this one starts a device
  bool is_ample = false;          // it surely gains, which decides where no time may
  bool is_divisible = false;      // the host and the device can each take a share
  bool is_typical = true;         // otherwise it only follows what the others of its class have shown
};

struct CallTimes {
  double host = 0, device = 0, whole = 0;
};

// For each class of calls it keeps the time of three ways: the host alone, the device alone, and both. Both is measured
// by itself, because the device's copies take cores and memory from the host.
class Judge {
public:
  // Whether enough work has come, of any kind and with this call, to be worth the start of a device.
  bool has_earned_a_device(const Demand& demand);
  // The device's share.
  double choose(const Demand& demand);
  void learn(const Demand& demand, double share, const CallTimes& times);

  void note_failure(const Demand& demand);
  bool has_failed(const Demand& demand);

private:
  // A way's time for each unit of work.
  struct Pace {
    double measured = 0;
    int timings = 0;
    int passed_over = 0;

    [[nodiscard]] double expected(double guess) const;
    void learn(double pace);
  };
  struct Record {
    Pace host, device, both;
    double share = 0;  // of both
  };

  [[nodiscard]] double host_guess(const Demand& demand) const;

  std::mutex mutex_;
  std::map<std::pair<std::string_view, std::array<int, 3>>, Record> records_;
  std::map<std::string_view, double> best_host_paces_;
  std::set<std::string_view> failed_kinds_;
  double host_seconds_ = 0;
  bool has_earned_ = false;
};

}  // namespace clstream::core
