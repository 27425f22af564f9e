#include "cli/verbs/check_report.hpp"

#include <sys/mman.h>
#include <sys/wait.h>

#include <fstream>

#include "base/files.hpp"
#include "cli/spawn.hpp"
#include "ops/batch/families/family.hpp"

namespace clstream::cli {
namespace {

// Messages and compilers' logs may hold paths, and those the user's name.
void cut_at_paths(Json& value) {
  if (value.is_string()) value = value.get<std::string>().substr(0, value.get<std::string>().find_first_of("/\n"));
  if (!value.is_structured()) return;
  for (Json& member : value) cut_at_paths(member);
}

struct BenchRun {
  const Op* op;
  std::string family;
};

std::vector<BenchRun> runs_for(const Hardware& hardware) {
  std::vector<BenchRun> runs;
  for (const Op* op : ops()) {
    if (op->benchmark.needs_double && !hardware.fp64) continue;
    if (!op->benchmark.for_each_family) runs.push_back({op, "auto"});
    for (const Family* family : families()) {
      if (op->benchmark.for_each_family && family->runs_on(hardware)) runs.push_back({op, family->name});
    }
  }
  return runs;
}

Json outcome_of(const BenchRun& run, const Hardware& hardware, double seconds_per_row) {
  const std::string options =
      fmt::format("bench --json --seconds {} --type {} {}", seconds_per_row, hardware.fp64 ? "double" : "float",
                  hardware.is_cpu() ? run.op->benchmark.flags_on_cpu : run.op->benchmark.flags_on_gpu);
  std::vector<std::string> words{std::filesystem::read_symlink("/proc/self/exe")};
  for (const std::string_view word : split(options, " ")) words.emplace_back(word);
  const Descriptor output(memfd_create("benchmark", 0));
  int status = 1;
  waitpid(spawn(words, {{output.get(), STDOUT_FILENO}}, "CLSTREAM_KERNELS=" + run.family), &status, 0);
  const auto figures = Json::parse(std::ifstream(fmt::format("/proc/self/fd/{}", output.get())), nullptr, false);
  const std::string failure = WIFSIGNALED(status) ? fmt::format("FAILED: signal {}", WTERMSIG(status)) : "FAILED";
  Json outcome{{"subject", run.op->name}, {"verdict", status == 0 ? "passed" : failure}};
  outcome.update(figures.is_object() ? figures : Json{{"family", run.family}});
  return outcome;
}

}  // namespace

void save_report(const CheckOptions& options, Json report) {
  if (options.report.empty()) return;
  cut_at_paths(report);
  std::ofstream stream(options.report);
  stream << indented(report) << '\n' << std::flush;
  require(stream.good(), "cannot write the report {}: {}", options.report, std::strerror(errno));
}

bool add_benchmarks(const CheckOptions& options, Json& report) {
  fmt::print("\nBenchmarks, into {}\n", options.report);
  const Hardware& hardware = default_device().hardware();
  const std::vector<BenchRun> runs = runs_for(hardware);
  int rows = 0;
  for (const BenchRun& run : runs) rows += run.op->benchmark.rows;
  const double seconds_per_row = std::max(options.report_seconds / rows, 0.001);
  bool all_right = true;
  for (const BenchRun& run : runs) {
    const std::string verdict =
        report["benchmarks"].emplace_back(outcome_of(run, hardware, seconds_per_row))["verdict"];
    save_report(options, report);
    fmt::print("  {:<16}{:<10}{}\n", run.op->name, run.family, verdict);
    std::fflush(stdout);
    all_right = all_right && verdict == "passed";
  }
  return all_right;
}

}  // namespace clstream::cli
