#include "cli/verbs/check_report.hpp"

#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include <fstream>

#include "batch/families/family.hpp"
#include "cli/spawn.hpp"
#include "cli/verbs/inventory.hpp"

namespace clstream::cli {
namespace {

using namespace core;
using Json = nlohmann::ordered_json;

// Messages and compilers' logs may hold paths, and those the user's name.
void cut_at_paths(Json& value) {
  if (value.is_string()) value = value.get<std::string>().substr(0, value.get<std::string>().find_first_of("/\n"));
  if (!value.is_structured()) return;
  for (Json& member : value) cut_at_paths(member);
}

struct Benchmark {
  std::string subject;
  std::string family;
  std::string options;  // of clstream bench
  int rows;
};

std::vector<Benchmark> benchmarks_for(const Hardware& hardware) {
  const char* const type = hardware.fp64 ? "--type double" : "--type float";
  const auto size = [&](int on_gpu, int on_cpu) { return hardware.is_cpu() ? on_cpu : on_gpu; };
  std::vector<Benchmark> list;
  for (const Family* family : families()) {
    if (!family->runs_on(hardware)) continue;
    const std::string batches = fmt::format("5 23 32 --sizes 1-32 --order product --count {}", size(30000, 2000));
    list.push_back({"batches", family->name, fmt::format("{} {}", batches, type), 5});
#ifdef CLSTREAM_HAVE_GEMM
    list.push_back({"gemm", family->name, fmt::format("--gemm {} {}", size(4096, 256), type), 2});
#endif
  }
#ifdef CLSTREAM_HAVE_FFT
  list.push_back({"fft", "auto", fmt::format("--fft {} {}", size(128, 16), type), 3});
#endif
#ifdef CLSTREAM_HAVE_GRID
  if (hardware.fp64) list.push_back({"grid", "auto", fmt::format("--grid {}", size(64, 1)), 4});
#endif
#ifdef CLSTREAM_HAVE_PW
  if (hardware.fp64) list.push_back({"pw", "auto", fmt::format("--pw {}", size(128, 16)), 1});
#endif
  return list;
}

Json outcome_of(const Benchmark& benchmark, double seconds_per_row) {
  const std::string options = fmt::format("bench --json --seconds {} {}", seconds_per_row, benchmark.options);
  std::vector<std::string> words{std::filesystem::read_symlink("/proc/self/exe")};
  for (const std::string_view word : split(options, " ")) words.emplace_back(word);
  const int output = memfd_create("benchmark", 0);
  int status = 1;
  waitpid(spawn(words, {{output, STDOUT_FILENO}}, "CLSTREAM_KERNELS=" + benchmark.family), &status, 0);
  const auto figures = Json::parse(std::ifstream(fmt::format("/proc/self/fd/{}", output)), nullptr, false);
  close(output);
  const std::string failure = WIFSIGNALED(status) ? fmt::format("FAILED: signal {}", WTERMSIG(status)) : "FAILED";
  Json outcome{{"subject", benchmark.subject}, {"verdict", status == 0 ? "passed" : failure}};
  outcome.update(figures.is_object() ? figures : Json{{"family", benchmark.family}});
  return outcome;
}

}  // namespace

CheckReport::CheckReport(std::string file) : file_(std::move(file)) {
  utsname system{};
  uname(&system);
  document_ = {{"version", clstream_version()},
               {"system", fmt::format("{} {}", system.sysname, system.machine)},
               {"device", nullptr},
               {"checks", Json::array()},
               {"benchmarks", Json::array()}};
  save();
}

void CheckReport::add_default_device() {
  for (const Json& device : describe_devices()) {
    if (device.value("default", false)) document_["device"] = device;
  }
  save();
}

void CheckReport::begin_check(const Description& what, std::string_view type) {
  document_["checks"].push_back({{"operation", what.operation},
                                 {"order", what.order},
                                 {"sizes", what.sizes},
                                 {"type", type},
                                 {"verdict", "FAILED: the process ended"}});
  save();
}

void CheckReport::end_check(const std::string& outcome) {
  document_["checks"].back()["verdict"] = outcome;
  save();
}

bool CheckReport::add_benchmarks(const Hardware& hardware, double seconds) {
  const std::vector<Benchmark> benchmarks = benchmarks_for(hardware);
  int rows = 0;
  for (const Benchmark& benchmark : benchmarks) rows += benchmark.rows;
  bool all_right = true;
  for (const Benchmark& benchmark : benchmarks) {
    const std::string verdict =
        document_["benchmarks"].emplace_back(outcome_of(benchmark, std::max(seconds / rows, 0.001)))["verdict"];
    save();
    fmt::print("  {:<16}{:<10}{}\n", benchmark.subject, benchmark.family, verdict);
    std::fflush(stdout);
    all_right = all_right && verdict == "passed";
  }
  return all_right;
}

void CheckReport::save() const {
  Json impersonal = document_;
  cut_at_paths(impersonal);
  std::ofstream stream(file_);
  stream << impersonal.dump(2, ' ', false, Json::error_handler_t::replace) << '\n' << std::flush;
  require(stream.good(), "cannot write the report {}: {}", file_, std::strerror(errno));
}

}  // namespace clstream::cli
