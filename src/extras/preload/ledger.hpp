// What the processes of one `clstream run` have offloaded, in memory that they share, and the line that tells the user.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <string>
#include <string_view>

namespace clstream::preload {

// From `clstream run` to the preloaded library: the parts that are forced, and then, from its slash on, a path to the
// ledger. With no part named, all are on wherever they gain.
constexpr const char* run_variable = "CLSTREAM_RUN";
constexpr const char* ledger_name = "clstream-run";

// Why a call has stayed with the program's own code. Later ones tell more.
enum class Reason { no_call, too_little_work, too_small, cpu_is_faster, device_is_the_cpu, setting, failure };

struct Tally {
  void count_offloaded();
  void count_kept(Reason why);
  // For calls that come too fast to be counted.
  void note(Reason why);

  std::atomic<bool> is_on;
  std::atomic<long> offloaded, kept;
  std::atomic<Reason> reason;
};

// All its bytes start as 0.
struct Ledger {
  void name_device(std::string_view name);
  // Says why a part is left to the program's own code, unless some process has said such a thing already.
  void warn(std::string_view part, std::string_view cause);
  // Prints the job's line, unless that is done, or a warning has said it all.
  void conclude();

  pid_t command;   // the process whose end is the job's
  pid_t reporter;  // the one that holds this memory
  int rank;        // of the MPI job; only rank 0 speaks for it
  Tally grid, gemm;
  std::atomic<bool> is_loaded, has_warned, has_concluded;

private:
  [[nodiscard]] std::string conclusion() const;
  [[nodiscard]] bool say(std::string_view line) const;

  std::atomic<bool> has_device_;
  std::array<char, 128> device_;
};

// Maps the ledger that a file descriptor leads to. Null if that fails.
Ledger* map_ledger(int descriptor);

}  // namespace clstream::preload
