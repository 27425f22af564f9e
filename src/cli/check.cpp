// clstream check: whether this device gives right results, in a report fit for a bug ticket.
#include <sys/utsname.h>

#include <cstdlib>

#include "cli/contestant.hpp"
#include "cli/verbs.hpp"

namespace clstream::cli {
namespace {

constexpr auto time_to_start_checks = std::chrono::seconds(45);  // so that the last one ends within a minute

// Most telling first, in case a slow compiler uses up the time. From 10,000 products a shape has its own kernel.
std::vector<Description> spread_of_checks() {
  return {
      {"stack", "shuffled", "23x23x23", CLSTREAM_DOUBLE, 30000},
      {"mixed-stack", "by-k", "1-40", CLSTREAM_DOUBLE, 30000},
      {"mixed-stack", "shuffled", "5,13,81", CLSTREAM_DOUBLE, 500},
      {"upload"},
      {"download"},
      {"copy"},
      {"fill"},
#ifdef CLSTREAM_HAVE_GRID
      Description::of_grid("collocate", 1, false),
#endif
#ifdef CLSTREAM_HAVE_PW
      {"pw-grid", "-", "12x10x9"},
#endif
      {"stack", "product", "5x13x7", CLSTREAM_DOUBLE, 30000},
      {"mixed-stack", "by-k", "1-33", CLSTREAM_COMPLEX_DOUBLE, 1000},
      {"mixed-stack", "product", "1-33", CLSTREAM_FLOAT, 1000},
      {"stack", "shuffled", "9x4x11", CLSTREAM_COMPLEX_FLOAT, 30000},
      {"stack", "scatter", "32x32x32", CLSTREAM_DOUBLE, 16000},
      {"stack", "shuffled", "101x67x90", CLSTREAM_DOUBLE, 1500},
#ifdef CLSTREAM_HAVE_GRID
      Description::of_grid("virial", 1, false),
      Description::of_grid("forces", 1, true),
#endif
#ifdef CLSTREAM_HAVE_PW
      {"pw-slab", "-", "17x4x6"},
#endif
  };
}

std::string outcome_of(Ours& ours, const Description& description) {
  try {
    ours.prepare(description);
    return ours.is_right() ? "passed" : "FAILED: wrong result";
  } catch (const NotServed&) {
    return fmt::format("FAILED: {}", clstream_last_error());
  }
}

}  // namespace

int check(const CheckOptions& /*options*/) {
  const auto deadline = std::chrono::steady_clock::now() + time_to_start_checks;
  // Without the cache the self-tests really run, and nothing rests on what an earlier process left.
  setenv("CLSTREAM_CACHE_DIR", "off", 1);
  utsname system{};
  uname(&system);
  fmt::print("{} {} {}\n", system.sysname, system.release, system.machine);
  info({});
  const Hardware& hardware = default_device().hardware();
  fmt::print("\nChecks against the host, on {}\n", hardware.name);
  Ours ours;
  int passed = 0;
  int failed = 0;
  for (const Description& check : spread_of_checks()) {
    const bool single = is_single(check.type);
    const bool computes = check.is_batch() || check.is_grid() || check.is_pw();
    std::string outcome = computes && !single && !hardware.fp64 ? "not run: no double precision" : "";
    if (std::chrono::steady_clock::now() > deadline) outcome = "not run: out of time";
    if (outcome.empty()) outcome = outcome_of(ours, check);
    passed += outcome == "passed" ? 1 : 0;
    failed += outcome.starts_with("FAILED") ? 1 : 0;
    const ElementType type{single ? Precision::fp32 : Precision::fp64, components(check.type)};
    fmt::print("  {:<16}{:<10}{:<11}{:<16}{}\n", check.operation, check.order, check.sizes,
               computes ? type.name() : "-", outcome);
    std::fflush(stdout);
  }
  fmt::print("\n{} passed, {} failed, {} not run\n", passed, failed, std::ssize(spread_of_checks()) - passed - failed);
  return failed == 0 && passed > 0 ? 0 : 1;
}

}  // namespace clstream::cli
