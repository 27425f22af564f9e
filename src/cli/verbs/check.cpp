// clstream check: whether this device gives right results, in a report fit for a bug ticket.
#include <sys/utsname.h>

#include <cstdlib>

#include "cli/measure/trial.hpp"
#include "cli/verbs/check_report.hpp"
#include "cli/verbs/inventory.hpp"
#include "runtime/device.hpp"

namespace clstream::cli {
namespace {

constexpr double seconds_to_start_checks = 45;  // so that the last one ends within a minute

// The ops take turns, so that each has had its most telling check if the time runs out.
std::multimap<int, std::pair<const Op*, Description>> checks_by_turn() {
  std::multimap<int, std::pair<const Op*, Description>> checks;
  for (const Op* op : ops()) {
    int turn = 0;
    for (const Description& what : op->checks()) checks.emplace(turn++, std::pair(op, what));
  }
  return checks;
}

std::string outcome_of(const Op& op, const Description& what) try {
  if (what.count > 0 && element_type(what.type).is_double() && !default_device().hardware().fp64)
    return "not run: no double precision";
  return op.make(our_backend(), what).is_right() ? "passed" : "FAILED: wrong result";
} catch (const NotServed&) {
  return fmt::format("FAILED: {}", clstream_last_error());
} catch (...) {
  return fmt::format("FAILED: {}", current_failure().what());
}

// Prints a line for each check, as it ends. A report is worth waiting for, so with one there is no deadline.
void add_checks(const CheckOptions& options, Json& report) {
  const Stopwatch watch;
  for (const auto& turn : checks_by_turn()) {
    const auto& [op, what] = turn.second;
    const std::string type = what.count > 0 ? element_type(what.type).name() : "-";
    Json& check = report["checks"].emplace_back(Json{{"op", op->name},
                                                     {"operation", what.operation},
                                                     {"order", what.order},
                                                     {"sizes", what.sizes},
                                                     {"type", type},
                                                     {"verdict", "FAILED: the process ended"}});
    save_report(options, report);
    const bool has_time = !options.report.empty() || watch.seconds() < seconds_to_start_checks;
    const std::string outcome = has_time ? outcome_of(*op, what) : "not run: out of time";
    check["verdict"] = outcome;
    fmt::print("  {:<16}{:<10}{:<11}{:<16}{}\n", what.operation, what.order, what.sizes, type, outcome);
    std::fflush(stdout);
  }
  save_report(options, report);
}

// Prints the counts, and returns whether the device has passed.
bool conclude(const Json& checks) {
  const auto count = [&](const char* start) {
    return std::ranges::count_if(checks,
                                 [&](const Json& check) { return check.value("verdict", "").starts_with(start); });
  };
  fmt::print("\n{} passed, {} failed, {} not run\n", count("passed"), count("FAILED"), count("not run"));
  return count("FAILED") == 0 && count("passed") > 0;
}

}  // namespace

int check(const CheckOptions& options) {
  // Without the cache the self-tests really run, and nothing rests on what an earlier process left.
  setenv("CLSTREAM_CACHE_DIR", "off", 1);
  setenv("CLSTREAM_SPECIALIZE", "always", 0);
  utsname system{};
  uname(&system);
  Json report{{"version", clstream_version()},
              {"system", fmt::format("{} {}", system.sysname, system.machine)},
              {"device", nullptr},
              {"checks", Json::array()},
              {"benchmarks", Json::array()}};
  save_report(options, report);
  fmt::print("{} {} {}\n", system.sysname, system.release, system.machine);
  info({});
  fmt::print("\nChecks against the host, on {}\n", default_device().hardware().name);
  for (const Json& device : describe_devices()) {
    if (device.value("default", false)) report["device"] = device;
  }
  add_checks(options, report);
  const bool checks_passed = conclude(report["checks"]);
  const bool benchmarks_passed = options.report.empty() || add_benchmarks(options, report);
  return checks_passed && benchmarks_passed ? 0 : 1;
}

}  // namespace clstream::cli
