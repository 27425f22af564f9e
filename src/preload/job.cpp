#include "preload/job.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "base/files.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"

namespace clstream::core {
namespace {

// The variable may have travelled to another machine, or outlived its job, and then the path leads to some other file.
Ledger* shared_ledger(const std::string& path, Parts parts) {
  std::error_code ignored;
  if (!std::filesystem::read_symlink(path, ignored).string().starts_with("/memfd:" + ledger_name(parts)))
    return nullptr;
  return map_ledger(Descriptor(open(path.c_str(), O_RDWR | O_CLOEXEC)).get());
}

Ledger own_ledger;
Ledger* ledger = nullptr;
Parts parts_of_job;

bool join(Parts parts) {
  const char* const variable = std::getenv(run_variable);
  if (variable == nullptr) return false;
  const std::string_view value = variable;
  const std::string_view names = value.substr(0, value.find('/'));
  const std::vector<std::string_view> forced = split(names, ",");
  own_ledger.command = getpid();
  ledger = shared_ledger(std::string(value.substr(names.size())), parts);
  if (ledger == nullptr) ledger = &own_ledger;
  ledger->is_loaded = true;
  parts_of_job = parts;
  for (size_t i = 0; i < parts.size(); ++i) {
    Part& part = *parts[i];
    if (!forced.empty()) part.mode = std::ranges::count(forced, part.name) > 0 ? Mode::forced : Mode::off;
    part.tally = &ledger->tallies.at(i);
    part.tally->is_on = part.mode != Mode::off;
  }
  return true;
}

// A process with a ledger of its own speaks for itself, if it has anything to tell.
[[gnu::destructor]] void leave() {
  if (ledger == nullptr || getpid() != ledger->command) return;
  const auto has_calls = [](const Tally& tally) { return tally.offloaded + tally.kept > 0; };
  if (ledger != &own_ledger || std::ranges::any_of(ledger->tallies, has_calls)) ledger->conclude(parts_of_job);
}

}  // namespace

void join_job(Parts parts) { [[maybe_unused]] static const bool has_joined = join(parts); }

}  // namespace clstream::core
