#include "offload/judge.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace clstream::core {
namespace {

using Pace = Evidence::Pace;
using Record = Evidence::Record;

// A way has to beat a simpler one by so much, so that noise does not decide.
constexpr double margin_of_device = 1.1;
constexpr double margin_of_both = 1.05 * margin_of_device;
// A rough rehearsal may make the host out so many times slower than it is.
constexpr double error_of_rough_rehearsal = 2;

// The first may include the pinning of memory, or the making of a plan. Only a short call is timed twice on the host.
constexpr int timings_that_decide = 2;
constexpr double seconds_of_a_short_call = 0.1;
// Of the calls' time, what trying a way again may lose, and likewise what trying new ways may.
constexpr double allowance = 0.01;
constexpr int least_rounds_between_tries = 16;

// In seconds. Drivers take cores from the program while they start, and end one after another.
double price_of_a_start(int ranks) { return 1 + ranks / 64.0; }

// With a rank on every core, a compile holds up the whole job.
constexpr double price_of_building_kernels = 0.7;
constexpr double price_of_loading_kernels = 0.1;

double cost_of(const Record& record, const Pace& way) {
  if (way.timings == 0) return INFINITY;
  if (&way == &record.host) return way.measured;
  return way.measured * (&way == &record.device ? margin_of_device : margin_of_both);
}

const Pace& best_way(const Record& record) {
  return *std::min({&record.host, &record.device, &record.both},
                   [&](const Pace* one, const Pace* other) { return cost_of(record, *one) < cost_of(record, *other); });
}

// For each unit of work, if the device were as fast as it can be. A call whose work is not known yet is like the last.
double most_gain(const Record& record, const Demand& demand) {
  const double least_pace = demand.work > 0 ? demand.least_seconds / demand.work : record.least_pace;
  return std::max(record.host.measured - margin_of_device * least_pace, 0.0);
}

// With which both sides should end together.
double share_of_both(const Record& record) {
  if (record.both.timings > 0) return record.share;
  return record.host.measured / (record.host.measured + cost_of(record, record.device));
}

// One-off costs and noise only ever slow a call, so much better news replaces the mean, and bad news is capped
// until it comes twice.
void fold_in(Pace& way, double pace) {
  const bool has_more_ranks = 2 * way.open_round.calls > 3 * way.crowd;
  const bool starts_anew = way.timings == 0 || way.passed_over > 1 || has_more_ranks || pace < 0.7 * way.measured;
  const double confirmed = std::min(pace, std::exchange(way.latest, pace));
  way.measured = starts_anew ? pace : std::max((3 * way.measured + std::min(pace, 2 * way.measured)) / 4, confirmed);
  way.timings = std::min(way.timings + 1, timings_that_decide);
  way.crowd = std::max(way.crowd, way.open_round.calls);
  way.passed_over = 0;
  way.open_round = {};
}

bool is_affordable(const Record& record, const Pace& way, double pace) {
  const double best = best_way(record).measured;
  return way.passed_over >= least_rounds_between_tries && allowance / 2 * way.passed_over * best >= pace - best;
}

// A small piece does not fill a device, so only a clear loss counts.
bool has_failed_rehearsal(const Record& record) {
  return record.device.timings == 0 && record.rehearsed_pace > 4 * record.host.measured &&
         !is_affordable(record, record.device, record.rehearsed_pace);
}

// A way that has not had its chance yet.
const Pace* new_way(const Record& record, const Demand& demand) {
  if (has_failed_rehearsal(record)) return nullptr;
  if (record.device.timings < timings_that_decide) return &record.device;
  const double expected = margin_of_both * share_of_both(record) * record.device.measured;
  const bool may_win = expected < cost_of(record, best_way(record));
  return demand.is_divisible && record.both.timings == 0 && may_win ? &record.both : nullptr;
}

bool is_host_time_rough(const Record& record, const Demand& demand) {
  return demand.is_rehearsal_rough && record.least_on_host == 0;
}

// A call on the device may add to those that are compared with a rough rehearsal, and one on the host puts them right.
Revision revise(Record& record, const Demand& demand, double share, double seconds) {
  if (!is_host_time_rough(record, demand) || record.host.timings == 0) return {};
  const auto [calls, work, thought] = std::exchange(record.roughly_compared, {});
  if (share == 0) return {-calls, work * seconds / demand.work - thought};
  record.roughly_compared = {calls + 1, work + demand.work, thought + demand.work * record.host.measured};
  return {1};
}

// The device has won, but perhaps only by the rehearsal's error.
bool is_win_in_doubt(const Record& record, const Demand& demand) {
  return is_host_time_rough(record, demand) && record.device.timings == timings_that_decide &&
         error_of_rough_rehearsal * cost_of(record, record.device) > record.host.measured;
}

const Pace& next_way(const Record& record, const Demand& demand, double debt) {
  if (is_win_in_doubt(record, demand)) return record.host;
  const bool may_risk_a_loss = debt <= 0.01 + record.host.measured * std::max(record.work, demand.work) / 4;
  if (const Pace* way = new_way(record, demand); way != nullptr && may_risk_a_loss) return *way;
  for (const Pace* way : {&record.host, &record.device, &record.both}) {
    if (way != &best_way(record) && way->timings > 0 && is_affordable(record, *way, way->measured)) return *way;
  }
  return best_way(record);
}

}  // namespace

uint64_t Demand::class_key() const {
  return XXH64(kind.data(), kind.size(), XXH64(size_class.data(), sizeof size_class, 0)) | 1;
}

// Where all its places are taken, the class that has been idle for longest makes room.
Record& Judge::record_of(const Demand& demand) {
  constexpr size_t places = 8;
  const uint64_t key = demand.class_key();
  Record* const first = &evidence_.records[key / 2 % (evidence_.records.size() - places)];
  Record* record = std::ranges::find(first, first + places, key, &Record::key);
  if (record == first + places) {
    record = std::ranges::min_element(first, first + places, {}, &Record::round);
    *record = {};
    record->key = key;
    record->round = ++evidence_.rounds;
  }
  if (round_reported(*record) == record->round) end_round(*record);
  return *record;
}

// The ranks wait for the last one that the device serves, so that one's time counts.
void Judge::end_round(Record& record) {
  if (const int calls = record.both.open_round.calls; calls > 0)
    record.share = std::clamp((share_of_both(record) + record.even_shares / calls) / 2, 0.02, 0.98);
  record.even_shares = 0;
  double saved = allowance * best_way(record).measured;
  for (Pace* way : {&record.host, &record.device, &record.both}) {
    const auto [calls, sum, slowest] = way->open_round;
    if (calls == 0) {
      ++way->passed_over;
    } else if (way == &record.host) {
      fold_in(*way, sum / calls);
    } else {
      saved += std::max(record.host.measured - slowest, 0.0) / 10;
      fold_in(*way, slowest);
    }
  }
  evidence_.debt -= saved * record.work;
  record.round = ++evidence_.rounds;
}

// Any true time is better than a rough one.
std::optional<double> Judge::host_seconds(const Demand& demand) {
  const Record& record = record_of(demand);
  if (record.host.timings == 0) return std::nullopt;
  return demand.work *
         (demand.is_rehearsal_rough && record.least_on_host > 0 ? record.least_on_host : record.host.measured);
}

double Judge::seconds_missed(bool with_joint) const {
  double seconds = 0;
  for (const auto& [kind, missed] : missed_)
    seconds += with_joint || !missed.is_joint ? missed.so_far + missed.foretold : 0;
  return seconds;
}

bool Judge::has_missed_a_start(int ranks) const { return seconds_missed(false) >= price_of_a_start(ranks); }

double Judge::seconds_to_gain(const Demand& demand) {
  const Missed& missed = missed_[demand.kind];
  return missed.so_far + std::max(missed.foretold, demand.repeats * demand.work * most_gain(record_of(demand), demand));
}

bool Judge::is_worth_a_start(const Demand& demand, int ranks) {
  const bool is_joint = demand.ranks > 1;
  return std::max(seconds_to_gain(demand), seconds_missed(is_joint)) >= price_of_a_start(is_joint ? 1 : ranks);
}

bool Judge::is_worth_kernels(const Demand& demand, bool are_cached) {
  double seconds = seconds_to_gain(demand);
  for (const auto& [kind, missed] : missed_)
    seconds += kind != demand.kind && missed.part == demand.part ? missed.so_far : 0;
  return seconds >= (are_cached ? price_of_loading_kernels : price_of_building_kernels);
}

Choice Judge::choose(const Demand& demand) {
  const Record& record = record_of(demand);
  const bool is_short = record.host.measured * record.work < seconds_of_a_short_call;
  if (record.host.timings < (is_short ? timings_that_decide : 1)) return {0, Reason::being_timed};
  if (most_gain(record, demand) == 0 && &best_way(record) == &record.host) return {0, Reason::too_small};
  const Pace& way = next_way(record, demand, evidence_.debt);
  if (&way != &record.host) return {&way == &record.device ? 1 : share_of_both(record)};
  if (&way != &best_way(record)) return {0, Reason::being_timed};
  return {0, record.device.timings > 0 || has_failed_rehearsal(record) ? Reason::host_is_faster : Reason::untried};
}

Revision Judge::learn(const Demand& demand, double share, const CallTimes& times) {
  Record& record = record_of(demand);
  const Revision revision = revise(record, demand, share, times.whole);
  Pace& way = share <= 0 ? record.host : (share < 1 ? record.both : record.device);
  const double pace = times.whole / demand.work;
  record.work = demand.work;
  record.least_pace = demand.least_seconds / demand.work;
  const double missed = share <= 0 ? std::max(times.whole - demand.least_seconds, 0.0) : 0;
  Missed& of_kind = missed_[demand.kind];
  of_kind = {of_kind.so_far + missed, (demand.repeats - 1) * missed, demand.ranks > 1, demand.part};
  if (share <= 0 && (record.least_on_host == 0 || pace < record.least_on_host)) record.least_on_host = pace;
  // Such a time is only an upper bound, so it counts only as good news.
  const Pace& rival = way.timings > 0 ? way : record.host;
  if (times.is_disturbed && rival.timings > 0 && pace > rival.measured) return revision;
  // At once, since the next trial may be another class's.
  if (&way != &record.host && way.timings < timings_that_decide)
    evidence_.debt += std::max(pace - std::max(best_way(record).measured, way.open_round.slowest), 0.0) * demand.work;
  if (&way == &record.both)
    record.even_shares += share * times.host / (share * times.host + (1 - share) * times.device);
  way.open_round = {way.open_round.calls + 1, way.open_round.sum + pace, std::max(way.open_round.slowest, pace)};
  round_reported(record) = record.round;
  return revision;
}

// Each rank has rehearsed other work, so a mean is better than the first. It is that of the rates, since a rank that
// has lost its core for a moment takes many times as long.
void Judge::expect_of_host(const Demand& demand, double seconds) {
  Record& record = record_of(demand);
  Pace& host = record.host;
  if (host.timings > 0 && record.least_on_host > 0) return;
  const double rates = host.crowd > 0 ? host.crowd / host.measured : 0;
  host.measured = ++host.crowd / (rates + demand.work / seconds);
  host.timings = timings_that_decide;
  record.work = demand.work;
  record.least_pace = demand.least_seconds / demand.work;
}

bool Judge::is_device_untried(const Demand& demand) {
  const Record& record = record_of(demand);
  return record.device.timings == 0 && record.rehearsed_pace == 0;
}

// One rank's piece may have queued behind another's whole call, so the best news counts.
void Judge::expect_of_device(const Demand& demand, double seconds) {
  double& best = record_of(demand).rehearsed_pace;
  best = best > 0 ? std::min(best, seconds / demand.work) : seconds / demand.work;
}

}  // namespace clstream::core
