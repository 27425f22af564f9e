// Whether a call gains from the device, judged by the times that all ranks have had. It reads no clock itself.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "offload/reason.hpp"

namespace clstream::core {

// What a call asks for.
struct Demand {
  std::string_view kind;            // of calls that work, and fail, alike; the text must last
  std::array<int, 3> size_class;    // of those that take about the same time for each unit of work
  double work;                      // in any unit of the kind's own
  double least_seconds = 0;         // that a device takes for it, at best
  int repeats = 1;                  // how many such calls one of them foretells
  bool is_ample = false;            // it surely gains, which decides where no time may
  bool is_divisible = false;        // the host and the device can each take a share
  int ranks = 1;                    // of this node that make it together, of which only one needs a driver
  bool is_rehearsal_rough = false;  // it times other code than the call's own
  std::string_view part{};          // whose kinds share their kernels

  [[nodiscard]] uint64_t class_key() const;
};

// For a class of sizes.
inline int half_octave(double length) { return static_cast<int>(std::lround(2 * std::log2(length))); }

struct CallTimes {
  double host = 0, device = 0, whole = 0;
  bool is_disturbed = false;  // by a driver's start or a compile
};

struct Choice {
  double share;                            // of the device
  Reason reason = Reason::host_is_faster;  // if that is 0
};

// What is to be added to the account of time saved.
struct Revision {
  int rough_calls = 0;
  double seconds = 0;
};

// What the judges of a job's ranks share. All its bytes start as 0.
struct Evidence {
  // A way's time for each unit of work.
  struct Pace {
    double measured, latest;
    int timings, crowd;  // how many rounds have gone this way, and how many ranks in the last of them
    int passed_over;     // rounds since
    struct {
      int calls;
      double sum, slowest;
    } open_round;
  };
  // Of one class of calls. Both is measured by itself, because the device's copies take cores and memory from the host.
  struct Record {
    uint64_t key;
    uint32_t round;
    double work, least_pace;
    double least_on_host;       // of the whole calls that have been timed there
    double rehearsed_pace;      // the best that any rank has had on the device
    double share, even_shares;  // of both: the present one, and the sum of those that the open round has asked for
    Pace host, device, both;
    struct {
      int calls;
      double work, seconds;
    } roughly_compared;  // the device's calls, with what they were thought to take on the host
  };

  std::array<Record, 2048> records;
  uint32_t rounds;
  double debt;  // the seconds that trials have lost, less their allowance and a tenth of the gains
};

// One rank's view of the evidence. A round is one call of a class by each rank that makes such calls, and ends when
// one of them comes back for its next. So no rank waits for another, and yet all go the same way at the same time,
// since only the end of a round changes the choice. One judge at a time may be at work.
class Judge {
public:
  explicit Judge(Evidence& evidence) : evidence_(evidence) {}

  // Nothing until calls of its class have been timed there.
  std::optional<double> host_seconds(const Demand& demand);
  // Whether what this rank could have gained so far pays for so many ranks' drivers. The second adds a coming call.
  // Calls that ranks make together count only for each other, and for one driver.
  [[nodiscard]] bool has_missed_a_start(int ranks) const;
  bool is_worth_a_start(const Demand& demand, int ranks);
  // The same for the kernels of its part, by that part alone.
  bool is_worth_kernels(const Demand& demand, bool are_cached);
  Choice choose(const Demand& demand);
  Revision learn(const Demand& demand, double share, const CallTimes& times);

  // From the rehearsal of a small piece, for a call that is too long to be tried whole.
  void expect_of_host(const Demand& demand, double seconds);
  bool is_device_untried(const Demand& demand);
  void expect_of_device(const Demand& demand, double seconds);

private:
  struct Missed {
    double so_far = 0, foretold = 0;
    bool is_joint = false;
    std::string_view part;
  };

  [[nodiscard]] double seconds_missed(bool with_joint) const;
  double seconds_to_gain(const Demand& demand);
  Evidence::Record& record_of(const Demand& demand);
  void end_round(Evidence::Record& record);
  uint32_t& round_reported(const Evidence::Record& record) { return reported_[&record - evidence_.records.data()]; }

  Evidence& evidence_;
  std::array<uint32_t, std::tuple_size_v<decltype(Evidence::records)>> reported_{};
  std::map<std::string_view, Missed> missed_;  // by kind
};

}  // namespace clstream::core
