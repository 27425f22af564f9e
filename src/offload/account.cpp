#include "offload/account.hpp"

#include "base/log.hpp"

namespace clstream::core {

void book(Tally& tally, const Entry& entry) {
  const auto& [share, reason, times, ranks, host_seconds, overhead_seconds, device] = entry;
  tally.saved_seconds -= ranks * overhead_seconds;
  if (share == 0) {
    tally.count_kept(reason, ranks);
    tally.host_seconds += ranks * times.whole;
    return;
  }
  Ledger& ledger = Job::get().ledger();
  if (!ledger.has_device_name.exchange(true))
    device->hardware().name.copy(ledger.device_name.data(), ledger.device_name.size() - 1);
  tally.offloaded += ranks;
  tally.device_seconds += ranks * times.whole;
  if (share == 1) tally.host_seconds += ranks * times.host;  // before the choice was made
  if (host_seconds) tally.compared += ranks, tally.saved_seconds += ranks * (*host_seconds - times.whole);
}

void count_kept(Part& part, Reason why, double seconds) {
  book(Job::get().tally_of(part), {0, why, {.whole = seconds}});
}

void warn_of(Part& part, Reason reason, std::string_view cause, bool is_common) {
  constexpr size_t longest_cause = 500;  // a compiler's log may follow
  Tally& tally = Job::get().ledger().tallies.at(part.place);
  const bool is_news = reason == Reason::mismatch && !tally.has(reason);
  tally.note(reason);
  if ((is_common && !Job::get().ledger().has_first_rank) || (tally.has_warned.exchange(true) && !is_news)) return;
  std::string line(cause.substr(0, longest_cause));
  std::ranges::replace(line, '\n', ' ');
  say("{} run on the CPU from here on, in the program's own code: {}", part.calls, line);
}

}  // namespace clstream::core
