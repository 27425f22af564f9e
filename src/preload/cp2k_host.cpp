#include "preload/cp2k_host.hpp"

#include "offload/attempt.hpp"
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

bool is_checked_cp2k(const Caught& caught) {
  const std::string version = version_of_cp2k(caught);
  return std::ranges::any_of(std::array{"2024.2", "2024.3", "2025.1", "2025.2", "2026.1", "2026.2"}, [&](auto release) {
    const std::string name = fmt::format("CP2K version {}", release);
    return version == name || version == name + " (Development Version)";
  });
}

bool may_serve_cp2k(Part& part, const Caught& caught) {
  if (part.mode != Mode::where_it_gains) return part.mode == Mode::forced;
  if (is_checked_cp2k(caught)) return true;
  const std::string version = version_of_cp2k(caught);
  const std::string name = version.empty() ? "this program's version" : fmt::format("\"{}\"", version);
  warn_of(part, Reason::unknown_host,
          fmt::format("{} is unknown to clstream (--offload={} forces it)", name, part.name), true);
  return false;
}

void* entry_of_cp2k(const Caught& caught, const char* name) {
  void* const entry = next_symbol(caught, name);
  require(entry != nullptr, "the program has no {} of its own", name);
  return entry;
}

}  // namespace clstream::core
