#include "preload/job.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <clstream/clstream.hpp>
#include <cstdlib>

namespace clstream::preload {
namespace {

// The variable may have travelled to another machine, or outlived its job, and then the path leads to some other file.
Ledger* shared_ledger(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::read_symlink(path, ignored).string().starts_with(std::string("/memfd:") + ledger_name))
    return nullptr;
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  Ledger* const ledger = map_ledger(descriptor);
  close(descriptor);
  return ledger;
}

Ledger own_ledger;

Job join_job() {
  const char* const variable = std::getenv(run_variable);
  const std::string_view value = variable != nullptr ? variable : "";
  const std::string_view forced = value.substr(0, value.find('/'));
  const auto mode_of = [&](std::string_view part) {
    if (forced.empty()) return Mode::where_it_gains;
    return forced.find(part) != std::string_view::npos ? Mode::forced : Mode::off;
  };
  Ledger* const shared = shared_ledger(std::string(value.substr(forced.size())));
  Ledger& ledger = shared != nullptr ? *shared : own_ledger;
  if (shared == nullptr) ledger.command = getpid();
  ledger.is_loaded = true;
  ledger.grid.is_on = mode_of("grid") != Mode::off;
  ledger.gemm.is_on = mode_of("blas") != Mode::off;
  return {mode_of("grid"), mode_of("blas"), ledger};
}

// Before the program can change its environment.
[[gnu::constructor]] void enter() { job(); }

// A process with a ledger of its own speaks for itself, if it has anything to tell.
[[gnu::destructor]] void leave() {
  Ledger& ledger = job().ledger;
  const bool had_calls = ledger.grid.offloaded + ledger.grid.kept + ledger.gemm.offloaded + ledger.gemm.kept > 0;
  if (getpid() == ledger.command && (&ledger != &own_ledger || had_calls)) ledger.conclude();
}

}  // namespace

const Job& job() {
  static const Job instance = join_job();
  return instance;
}

void Job::count_offloaded(Tally& tally) const {
  ledger.name_device(device_info().name);
  tally.count_offloaded();
}

void Job::report_failure(Tally& tally, std::string_view part, std::string_view cause, bool is_common) const {
  tally.note(Reason::failure);
  if (ledger.rank == 0 || !is_common) ledger.warn(part, cause);
}

bool has_usable_device() {
  const clstream_device_info* info = nullptr;
  return clstream_device_describe(nullptr, &info) == CLSTREAM_OK && info->has_fp64 != 0;
}

}  // namespace clstream::preload
