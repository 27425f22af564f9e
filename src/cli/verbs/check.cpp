// clstream check: whether this device gives right results, in a report fit for a bug ticket.
#include <sys/utsname.h>

#include <cstdlib>

#include "batch/self_test.hpp"
#include "cli/measure/measured_library.hpp"
#include "cli/verbs/check_report.hpp"
#include "cli/verbs/verbs.hpp"

namespace clstream::cli {
namespace {

constexpr auto time_to_start_checks = std::chrono::seconds(45);  // so that the last one ends within a minute

// Most telling first, in case a slow compiler uses up the time. Mixed stacks try the any-shape kernels.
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
      {"vector-axpy", "-", "100003", CLSTREAM_DOUBLE, 100'003},
      {"vector-dot", "-", "100003", CLSTREAM_DOUBLE, 100'003},
#ifdef CLSTREAM_HAVE_GEMM
      {"gemm", "-", "150x70x90", CLSTREAM_DOUBLE, 1},
      {"herk", "-", "150x150x90", CLSTREAM_DOUBLE, 1},
#endif
#ifdef CLSTREAM_HAVE_FFT
      {"fft", "-", "12x10x9", CLSTREAM_COMPLEX_DOUBLE, 1},
#endif
      {"transpose", "-", "23", CLSTREAM_DOUBLE, 100},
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

// Prints a line for each check, as it ends.
class Checklist {
public:
  // A report is worth waiting for, so with one there is no deadline.
  Checklist(const Hardware& hardware, CheckReport* report) : hardware_(hardware), report_(report) {}

  void add(const Description& what, bool computes, const std::function<bool()>& is_right) {
    const ElementType type{is_single(what.type) ? Precision::fp32 : Precision::fp64, components(what.type)};
    const bool is_possible = !computes || is_single(what.type) || hardware_.fp64;
    const std::string type_name = computes ? type.name() : "-";
    if (report_ != nullptr) report_->begin_check(what, type_name);
    const std::string outcome = is_possible ? outcome_of(is_right) : "not run: no double precision";
    if (report_ != nullptr) report_->end_check(outcome);
    ++(outcome == "passed" ? passed_ : outcome.starts_with("FAILED") ? failed_ : not_run_);
    fmt::print("  {:<16}{:<10}{:<11}{:<16}{}\n", what.operation, what.order, what.sizes, type_name, outcome);
    std::fflush(stdout);
  }

  [[nodiscard]] int conclude() const {
    fmt::print("\n{} passed, {} failed, {} not run\n", passed_, failed_, not_run_);
    return failed_ == 0 && passed_ > 0 ? 0 : 1;
  }

private:
  [[nodiscard]] std::string outcome_of(const std::function<bool()>& is_right) const try {
    if (report_ == nullptr && std::chrono::steady_clock::now() > deadline_) return "not run: out of time";
    return is_right() ? "passed" : "FAILED: wrong result";
  } catch (const NotServed&) {
    return fmt::format("FAILED: {}", clstream_last_error());
  } catch (const Failure& failure) {
    return fmt::format("FAILED: {}", failure.what());
  }

  const Hardware& hardware_;
  CheckReport* report_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + time_to_start_checks;
  int passed_ = 0, failed_ = 0, not_run_ = 0;
};

}  // namespace

int check(const CheckOptions& options) {
  // Without the cache the self-tests really run, and nothing rests on what an earlier process left.
  setenv("CLSTREAM_CACHE_DIR", "off", 1);
  setenv("CLSTREAM_SPECIALIZE", "always", 0);
  std::optional<CheckReport> report;
  if (!options.report.empty()) report.emplace(options.report);
  utsname system{};
  uname(&system);
  fmt::print("{} {} {}\n", system.sysname, system.release, system.machine);
  info({});
  Device& device = default_device();
  fmt::print("\nChecks against the host, on {}\n", device.hardware().name);
  if (report) report->add_default_device();
  Checklist list(device.hardware(), report ? &*report : nullptr);
  OurLibrary ours;
  for (const Description& what : spread_of_checks()) {
    list.add(what, what.count > 0 || what.is_pw(), [&] { return ours.prepare(what), ours.is_right(); });
  }
  for (const Family* family : families()) {
    if (family->runs_on(device.hardware()))
      list.add({"family", family->name}, true, [&] { return test_family(device, *family, {}), true; });
  }
  const int exit_code = list.conclude();
  if (!report) return exit_code;
  fmt::print("\nBenchmarks, into {}\n", options.report);
  return report->add_benchmarks(device.hardware(), options.report_seconds) ? exit_code : 1;
}

}  // namespace clstream::cli
