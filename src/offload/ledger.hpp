// What the processes of one job on a node share: who takes part, what they have learnt, and where their calls went.
// It is a file in /dev/shm that only its user can open. No process serves it, and the last to leave removes it.
#pragma once

#include <atomic>
#include <bitset>

#include "base/once.hpp"
#include "base/stopwatch.hpp"
#include "offload/judge.hpp"
#include "offload/launcher.hpp"
#include "offload/precedents.hpp"

namespace clstream::core {

template <class Number>
void raise_to(std::atomic<Number>& most, Number value) {
  for (Number known = most; known < value && !most.compare_exchange_weak(known, value);) continue;
}

// Of one part's calls, in all processes. It needs no lock.
struct Tally {
  void note(Reason why) { reasons |= 1U << static_cast<int>(why); }
  void count_kept(Reason why, int calls) { note(why), kept[static_cast<int>(why)] += calls; }
  [[nodiscard]] bool has(Reason why) const { return (reasons >> static_cast<int>(why) & 1) != 0; }
  [[nodiscard]] long calls() const;

  std::atomic<long> offloaded, verified;
  std::atomic<long> compared;  // the offloaded ones whose time on the host was known
  std::atomic<long> roughly_compared;
  std::array<std::atomic<long>, static_cast<int>(Reason::count)> kept;
  std::atomic<unsigned> reasons;  // also of calls that come too fast to be counted
  std::atomic<double> host_seconds, device_seconds, saved_seconds, largest_difference;
  std::atomic<int> callers, most_callers;  // the processes that make such calls at the same time
  std::atomic<bool> are_kernels_wanted, has_warned, is_given_up;
};

// All its bytes start as 0. Its lock guards what is not atomic.
struct Ledger {
  static constexpr size_t most_parts = 16;

  struct Seat {
    Process holder;
    int rank;
    bool is_command;  // of a `clstream run`, and not a process below that
  };

  std::atomic<pid_t> locker;
  bool is_closed, has_command;
  Stopwatch age;
  std::array<Seat, 1024> seats;
  std::bitset<1 << 16> ranks;  // that have ever had a seat, modulo the size
  bool has_first_rank;
  std::atomic<int> rank_count;
  std::atomic<bool> is_device_wanted, has_device_name, has_program_own_driver;
  std::array<char, 128> device_name;
  std::array<Tally, most_parts> tallies;
  Evidence evidence;
  Precedents precedents;

  [[nodiscard]] bool is_deserted() const;
};

// It is held for microseconds, and passes on if its holder dies. Throws if that one is stopped instead.
class LedgerLock : Immovable {
public:
  explicit LedgerLock(Ledger& ledger);
  ~LedgerLock() { ledger_.locker = 0; }

private:
  Ledger& ledger_;
};

// This process's place in a ledger.
class Membership {
public:
  // It gets a ledger of its own if the name is empty, if the system has no room for a shared one, or if it is a
  // command whose rank is taken, and which therefore belongs to another job.
  Membership(const std::string& name, bool is_command);

  [[nodiscard]] Ledger& ledger() const { return *ledger_; }
  [[nodiscard]] bool is_shared() const { return !path_.empty(); }
  // Whether this process was the last.
  bool leave();

private:
  bool join_shared(bool is_command);
  bool take_seat(bool is_command);

  Process self_;
  std::string path_;
  Ledger* ledger_ = nullptr;
};

// Those of this user's jobs that were killed.
void remove_deserted_ledgers();

}  // namespace clstream::core
