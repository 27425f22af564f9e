#include "preload/ledger.hpp"

#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace clstream::preload {
namespace {

struct Wording {
  const char *name, *calls, *flag, *no_call;
};

constexpr Wording grid_wording{"GRID", "GRID calls", "grid",
                               "no call came (it takes a CP2K with a shared libcp2k and no GPU support)"};
constexpr Wording gemm_wording{"GEMM", "large GEMMs", "blas", "no call came"};

std::string excuse(Reason reason, const Wording& part) {
  const auto overruled = [&](const char* why) { return fmt::format("{} (--offload={} forces it)", why, part.flag); };
  switch (reason) {
    case Reason::no_call: return part.no_call;
    case Reason::too_little_work: return overruled("too little work to pay for starting a device");
    case Reason::too_small: return "the calls were too small for a device";
    case Reason::cpu_is_faster: return overruled("the device would not have gained");
    case Reason::device_is_the_cpu: return overruled("the device is the CPU itself");
    case Reason::setting: return "CLSTREAM_GEMM_SPLIT is 0";
    case Reason::failure: break;
  }
  return "the device failed";
}

}  // namespace

void Tally::count_offloaded() { ++offloaded; }

void Tally::count_kept(Reason why) {
  ++kept;
  note(why);
}

void Tally::note(Reason why) {
  Reason known = reason.load(std::memory_order_relaxed);
  while (known < why && !reason.compare_exchange_weak(known, why)) {
  }
}

void Ledger::name_device(std::string_view name) {
  if (!has_device_.exchange(true)) name.copy(device_.data(), device_.size() - 1);
}

void Ledger::warn(std::string_view part, std::string_view cause) {
  constexpr size_t longest_cause = 500;  // a compiler's log may follow
  std::string line = fmt::format("{} is left to the program's own code: {}", part, cause.substr(0, longest_cause));
  std::ranges::replace(line, '\n', ' ');
  if (!has_warned.exchange(true)) has_warned = say(line);
}

// The command may have closed its standard error by now. The reporter's is still open.
void Ledger::conclude() {
  if (rank != 0 || (has_warned && grid.offloaded + gemm.offloaded == 0)) return;
  if (!has_concluded.exchange(true)) has_concluded = say(conclusion());
}

std::string Ledger::conclusion() const {
  if (!is_loaded) return "offloaded nothing: no library can be preloaded into a static or set-user-ID binary";
  std::vector<std::string> counts;
  std::string excuses;
  for (const auto& [tally, part] : {std::pair(&grid, grid_wording), std::pair(&gemm, gemm_wording)}) {
    const long offloaded = tally->offloaded;
    if (offloaded > 0) counts.push_back(fmt::format("{} of {} {}", offloaded, offloaded + tally->kept, part.calls));
    if (offloaded == 0 && tally->is_on) excuses += fmt::format(". {}: {}", part.name, excuse(tally->reason, part));
  }
  if (counts.empty()) return "offloaded nothing" + excuses;
  return fmt::format("offloaded {} to {}{}", fmt::join(counts, " and "), device_.data(), excuses);
}

// In one write, past the program's own buffers.
bool Ledger::say(std::string_view line) const {
  const std::string text = fmt::format("clstream{}: {}\n", rank != 0 ? fmt::format("[{}]", rank) : "", line);
  return write(STDERR_FILENO, text.data(), text.size()) > 0;
}

Ledger* map_ledger(int descriptor) {
  void* memory = mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  return memory != MAP_FAILED ? static_cast<Ledger*>(memory) : nullptr;
}

}  // namespace clstream::preload
