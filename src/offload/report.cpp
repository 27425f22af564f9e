#include "offload/report.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <numeric>

namespace clstream::core {
namespace {

// `names` are those of the part and of others with the same reason, with commas.
std::string explanation(Reason reason, const Part& part, std::string_view names) {
  const auto overruled = [&](const char* why) { return fmt::format("{} (--offload={} forces it)", why, names); };
  switch (reason) {
    case Reason::too_small: return "the calls were too small for a device";
    case Reason::in_parallel_region: return overruled("the calls came from an OpenMP parallel region");
    case Reason::being_checked: return "a first call showed how the program's own code works";
    case Reason::being_timed: return "the program's own code was being timed";
    case Reason::too_little_work: return overruled("too little work to pay for a device");
    case Reason::device_not_ready: return "the driver or the kernels were not ready yet";
    case Reason::host_is_faster: return overruled("the device had been slower when it was tried");
    case Reason::untried: return overruled("not tried, since other calls had lost too much on the device");
    case Reason::no_gpu: return overruled("the device is the CPU itself");
    case Reason::ranks_apart:
      return overruled("not all ranks share this node, so they could not agree on the same bits");
    case Reason::ranks_unknown:
      return "not every rank is known to run under clstream (put `clstream run` after mpiexec)";
    case Reason::failed_elsewhere: return "another rank that made the same call got no result from the device";
    case Reason::too_large: return "the data did not fit a rank's share of the memory";
    case Reason::unservable: return part.why_unservable;
    case Reason::setting: return "a setting gives the device no share";
    case Reason::estimate: return "this was an estimate";
    case Reason::unknown_host: return "the program's version is not one that clstream knows";
    case Reason::mismatch: return "--verify found a mismatch";
    default: return "no device could serve";
  }
}

// Those with the most calls come first, after any fault.
std::vector<Reason> reasons_of(const Tally& tally) {
  std::vector<Reason> reasons;
  for (int i = static_cast<int>(Reason::count) - 1; i >= 0; --i) {
    if (tally.has(static_cast<Reason>(i))) reasons.push_back(static_cast<Reason>(i));
  }
  std::ranges::stable_sort(reasons, std::greater(), [&](Reason reason) {
    return reason >= Reason::unknown_host ? LONG_MAX : tally.kept[static_cast<int>(reason)].load();
  });
  return reasons;
}

// Such as "a, b and c".
std::string listed(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "" : items[0];
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

}  // namespace

Report::Report(const Ledger& ledger, Parts parts) : ledger_(ledger), wall_seconds_(ledger.age.seconds()) {
  for (const Part* part : parts) {
    if (part->mode == Mode::off) continue;
    const Tally& tally = ledger.tallies.at(part->place);
    const int callers = std::max(tally.most_callers.load(), 1);
    rows_.push_back(
        {part, &tally, tally.host_seconds / callers, tally.device_seconds / callers, tally.saved_seconds / callers});
    is_estimate_ = part->mode == Mode::estimate;
  }
}

std::string Report::Row::reason() const {
  if (!has_calls()) return "no call came";
  return tally->reasons != 0 ? explanation(reasons_of(*tally).front(), *part, part->name) : "";
}

bool Report::has_calls() const { return std::ranges::any_of(rows_, &Row::has_calls); }

std::string Report::of_ranks() const {
  const int here = ledger_.rank_count;
  const int all = world_size().value_or(here);
  if (all > here) return fmt::format(" from {} of {} ranks", here, all);
  return here > 1 ? fmt::format(" from {} ranks", here) : "";
}

std::string Report::what_was_offloaded() const {
  std::vector<std::string> counts;
  for (const Row& row : rows_) {
    if (const long offloaded = row.tally->offloaded; offloaded > 0)
      counts.push_back(fmt::format("{} of {} {} calls", offloaded, row.tally->calls(), row.part->name));
  }
  if (counts.empty()) return "nothing" + of_ranks();
  return fmt::format("{}{} to {}{}", listed(counts), of_ranks(), ledger_.device_name.data(), what_was_saved());
}

// A forced call has no time on the host to compare with.
std::string Report::what_was_saved() const {
  const auto sum = [&](double Row::*seconds) {
    return std::transform_reduce(rows_.begin(), rows_.end(), 0.0, std::plus(), std::mem_fn(seconds));
  };
  if (std::ranges::none_of(rows_, [](const Row& row) { return row.tally->compared > 0; }))
    return fmt::format(", where they took {:.1f} s; the time saved was not measured", sum(&Row::device_seconds));
  const double saved = sum(&Row::saved_seconds);
  const auto rough = std::ranges::find_if(rows_, [](const Row& row) { return row.tally->roughly_compared > 0; });
  const std::string caveat = rough != rows_.end() ? fmt::format(", by a rough estimate for {}", rough->part->name) : "";
  return fmt::format(", which {} about {:.1f} s{}; the run took {:.1f} s", saved < 0 ? "cost" : "saved",
                     std::abs(saved), caveat, wall_seconds_);
}

std::string Report::what_was_verified() const {
  long calls = 0;
  double largest = 0;
  for (const Row& row : rows_)
    calls += row.tally->verified, largest = std::max<double>(largest, row.tally->largest_difference);
  return calls > 0 ? fmt::format(". Verified {} of them: the largest difference was {:.1e}", calls, largest) : "";
}

// Threads that call side by side may add up to more than the run.
double Report::most_speedup() const {
  double rest = wall_seconds_;
  for (const Row& row : rows_) rest -= row.host_seconds;
  return wall_seconds_ / std::max(rest, wall_seconds_ / 100);
}

std::string Report::what_could_be_saved() const {
  std::vector<std::string> shares;
  for (const Row& row : rows_) {
    if (row.tally->calls() == 0) continue;
    shares.push_back(fmt::format("{} took {:.1f} s ({:.0f}%)", row.part->name, row.host_seconds,
                                 100 * row.host_seconds / wall_seconds_));
  }
  if (shares.empty()) return "no call came that a GPU could speed up";
  return fmt::format("{}, so a GPU can save at most {:.1f} s, and make the job at most {:.2f} times as fast",
                     listed(shares), wall_seconds_ - wall_seconds_ / most_speedup(), most_speedup());
}

// Of the parts that have had the device for no call, or have lost it.
std::string Report::what_has_stayed() const {
  std::map<Reason, std::vector<const Part*>> parts_by_reason;
  std::string text;
  for (const Row& row : rows_) {
    if (row.tally->reasons == 0 || (row.tally->offloaded > 0 && !row.tally->has_warned)) continue;
    const Reason reason = reasons_of(*row.tally).front();
    if (reason == Reason::unservable) text += fmt::format(". {}: {}", row.part->name, row.reason());
    if (reason != Reason::unservable) parts_by_reason[reason].push_back(row.part);
  }
  for (const auto& [reason, parts] : parts_by_reason) {
    std::vector<std::string> names;
    std::ranges::transform(parts, std::back_inserter(names), &Part::name);
    text.insert(0, fmt::format(". {}: {}", listed(names),
                               explanation(reason, *parts[0], fmt::to_string(fmt::join(names, ",")))));
  }
  return text;
}

std::string Report::line() const {
  if (is_estimate_) {
    return fmt::format("clstream: offloaded nothing{}, as this was an estimate. Of {:.1f} s, {}\n", of_ranks(),
                       wall_seconds_, what_could_be_saved());
  }
  const std::string why = has_calls() ? what_has_stayed() : ": no call came that it serves";
  const char* const own =
      ledger_.has_program_own_driver ? ". What the program sends to the device itself is not counted" : "";
  return fmt::format("clstream: offloaded {}{}{}{}\n", what_was_offloaded(), what_was_verified(), why, own);
}

std::string Report::table() const {
  constexpr const char* columns = "  {:<6} {:>9} {:>10} {:>8.{}} {:>9.{}} {:>8.{}}  {}\n";
  std::string table =
      fmt::format(columns, "part", "calls", "offloaded", "host s", 9, "device s", 9, "saved s", 9, "why calls stayed");
  for (const auto& [part, tally, host, device, saved] : rows_) {
    std::vector<std::string> causes;
    for (const Reason reason : reasons_of(*tally)) {
      const long count = tally->kept[static_cast<int>(reason)];
      causes.push_back(
          fmt::format("{}: {}", count > 0 ? std::to_string(count) : "others", explanation(reason, *part, part->name)));
    }
    const auto seconds = [](double value) { return fmt::format("{:.2f}", value); };
    table += fmt::format(columns, part->name, tally->calls(), tally->offloaded.load(), seconds(host), 9,
                         seconds(device), 9, tally->compared > 0 ? seconds(saved) : "", 9, fmt::join(causes, "; "));
  }
  return table;
}

std::string Report::json() const {
  using Json = nlohmann::ordered_json;
  Json all{{"version", 1},
           {"device", ledger_.has_device_name ? Json(ledger_.device_name.data()) : Json()},
           {"ranks", ledger_.rank_count.load()},
           {"wall_seconds", wall_seconds_},
           {"parts", Json::object()}};
  if (is_estimate_) all["most_speedup"] = most_speedup();
  for (const Row& row : rows_) {
    const Tally& tally = *row.tally;
    Json& part =
        all["parts"][row.part->name] = {{"calls", tally.calls()},
                                        {"offloaded", tally.offloaded.load()},
                                        {"host_seconds", row.host_seconds},
                                        {"device_seconds", row.device_seconds},
                                        {"saved_seconds", tally.compared > 0 ? Json(row.saved_seconds) : Json()},
                                        {"reason", row.reason()}};
    if (row.part->verify_every == 0) continue;
    part["verified"] = tally.verified.load();
    // JSON has no infinity.
    part["largest_difference"] = std::min(tally.largest_difference.load(), std::numeric_limits<double>::max());
  }
  // A driver's names need not be UTF-8.
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace clstream::core
