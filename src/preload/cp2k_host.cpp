#include "preload/cp2k_host.hpp"

#include "offload/offer.hpp"
#include "preload/next_symbol.hpp"

namespace clstream::core {
namespace {

// As it calls itself; empty if it does not.
std::string version_of_cp2k(const Caught& caught) {
  auto* const get_version = reinterpret_cast<void (*)(char*, int)>(next_symbol(caught, "cp2k_get_version"));
  std::array<char, 200> text{};
  if (get_version != nullptr) get_version(text.data(), text.size() - 1);
  return text.data();
}

}  // namespace

bool may_serve_cp2k(Part& part, const Caught& caught, std::span<const char* const> checked_releases) {
  if (part.mode != Mode::where_it_gains) return part.mode == Mode::forced;
  const std::string version = version_of_cp2k(caught);
  for (const char* release : checked_releases) {
    const std::string name = fmt::format("CP2K version {}", release);
    if (version == name || version == name + " (Development Version)") return true;
  }
  const std::string name = version.empty() ? "this program's version" : fmt::format("\"{}\"", version);
  warn_of_failure(part, fmt::format("{} is unknown to clstream (--offload={} forces it)", name, part.name), true);
  return false;
}

void* entry_of_cp2k(const Caught& caught, const char* name) {
  void* const entry = next_symbol(caught, name);
  require(entry != nullptr, "the program has no {} of its own", name);
  return entry;
}

}  // namespace clstream::core
