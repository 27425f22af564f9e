#include "runtime/settings.hpp"

#include <array>
#include <cstdlib>
#include <initializer_list>

#include "runtime/error.hpp"
#include "runtime/once.hpp"
#include "runtime/text.hpp"

namespace clstream {
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return std::string(trimmed(value != nullptr ? value : ""));
}

// A variable that is set, and the ways to read it.
struct Value {
  std::string_view name;
  std::string text;

  [[nodiscard]] std::string one_of(std::initializer_list<std::string_view> choices) const {
    std::string choice = lowercase(text);
    if (std::ranges::find(choices, choice) != choices.end()) return choice;
    fail(CLSTREAM_INVALID_SETTING, "{}=\"{}\" is not one of: {}", name, text, fmt::join(choices, ", "));
  }
  [[nodiscard]] std::string auto_or(std::initializer_list<std::string_view> choices) const {
    return lowercase(text) == "auto" ? "" : one_of(choices);
  }
  [[nodiscard]] bool is_off() const {
    const std::string word = lowercase(text);
    return word == "0" || word == "off" || word == "no" || word == "false";
  }
  [[nodiscard]] bool is_on() const {
    const std::string word = lowercase(text);
    return word == "1" || word == "on" || word == "yes" || word == "true";
  }
  [[nodiscard]] int level(std::initializer_list<std::string_view> levels) const {
    if (is_off()) return 0;
    return is_on() ? 1 : std::stoi(one_of(levels));
  }
  // Absolute, because the host may change its working folder later.
  [[nodiscard]] std::filesystem::path path() const { return is_off() ? "" : std::filesystem::absolute(text); }
};

struct Variable {
  const char* name;
  void (*read)(const Value&, Settings&);
};

// clang-format off
constexpr std::array variables{
    Variable{"CLSTREAM_DEVICE",     [](const Value& v, Settings& s) { s.device = lowercase(v.text); }},
    Variable{"CLSTREAM_VERBOSE",    [](const Value& v, Settings& s) { s.verbose = v.level({"0", "1", "2", "3"}); }},
    Variable{"CLSTREAM_CACHE_DIR",  [](const Value& v, Settings& s) { s.cache_dir = v.path(); }},
    Variable{"CLSTREAM_KERNELS",    [](const Value& v, Settings& s) { s.kernels = v.auto_or({"portable", "mma", "mma-sm80", "cpu"}); }},
    Variable{"CLSTREAM_ATOMICS",    [](const Value& v, Settings& s) { s.atomics = v.auto_or({"ext", "amd", "ptx", "cas"}); }},
    Variable{"CLSTREAM_SPECIALIZE", [](const Value& v, Settings& s) { s.specialize = v.auto_or({"always", "never"}); }},
    Variable{"CLSTREAM_CHECK",      [](const Value& v, Settings& s) { s.check = v.level({"0", "1"}) != 0; }},
};
// clang-format on

std::filesystem::path default_cache_dir() {
  const std::filesystem::path cache_home = environment("XDG_CACHE_HOME");
  const std::filesystem::path home = environment("HOME");
  if (cache_home.is_absolute()) return cache_home / "clstream";
  return home.is_absolute() ? home / ".cache" / "clstream" : "";
}

Settings read_settings() {
  Settings result;
  result.cache_dir = default_cache_dir();
  for (const Variable& variable : variables) {
    const Value value{variable.name, environment(variable.name)};
    if (!value.text.empty()) variable.read(value, result);
  }
  return result;
}

}  // namespace

const Settings& settings() { return immortal<Once<Settings>>().get(read_settings); }

}  // namespace clstream
