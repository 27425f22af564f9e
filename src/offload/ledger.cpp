#include "offload/ledger.hpp"

#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace clstream::core {
namespace {

std::string explanation(Reason reason, const Part& part) {
  const auto overruled = [&](const char* why) { return fmt::format("{} (--offload={} forces it)", why, part.name); };
  switch (reason) {
    case Reason::no_call: return part.why_no_call;
    case Reason::too_little_work: return overruled("too little work to pay for starting a device");
    case Reason::too_small: return "the calls were too small for a device";
    case Reason::host_is_faster: return overruled("the device would not have gained");
    case Reason::device_is_the_cpu: return overruled("the device is the CPU itself");
    case Reason::setting: return "a setting gives the device no share";
    case Reason::failure: break;
  }
  return "the device failed";
}

std::string conclusion(const Ledger& ledger, Parts parts) {
  if (!ledger.is_loaded) return "offloaded nothing: no library can be preloaded into a static or set-user-ID binary";
  std::vector<std::string> counts;
  std::string explanations;
  const char* device = "";
  for (size_t i = 0; i < parts.size(); ++i) {
    const Tally& tally = ledger.tallies.at(i);
    if (const long offloaded = tally.offloaded; offloaded > 0) {
      counts.push_back(fmt::format("{} of {} {}", offloaded, offloaded + tally.kept, parts[i]->calls));
      device = tally.device.data();
    } else if (tally.is_on) {
      explanations += fmt::format(". {}: {}", parts[i]->title, explanation(tally.reason, *parts[i]));
    }
  }
  if (counts.empty()) return "offloaded nothing" + explanations;
  return fmt::format("offloaded {} to {}{}", fmt::join(counts, " and "), device, explanations);
}

}  // namespace

// In one write, past the program's own buffers. The command may have closed its standard error by now, and then the
// reporter's is still open.
void Ledger::conclude(Parts parts) {
  const bool has_warned = std::ranges::any_of(tallies, [](const Tally& tally) { return tally.has_warned.load(); });
  const bool has_offloaded = std::ranges::any_of(tallies, [](const Tally& tally) { return tally.offloaded > 0; });
  if (rank != 0 || (has_warned && !has_offloaded) || has_concluded.exchange(true)) return;
  const std::string line = fmt::format("clstream: {}\n", conclusion(*this, parts));
  has_concluded = write(STDERR_FILENO, line.data(), line.size()) > 0;
}

std::string ledger_name(Parts parts) {
  std::string name = fmt::format("clstream-run {} {}", CLSTREAM_VERSION_TEXT, sizeof(Ledger));
  for (const Part* part : parts) name += fmt::format(" {}", part->name);
  return name + ';';
}

Ledger* map_ledger(int descriptor) {
  void* memory = mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  return memory != MAP_FAILED ? static_cast<Ledger*>(memory) : nullptr;
}

}  // namespace clstream::core
