#include "base/settings.hpp"

#include <fmt/ranges.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "base/log.hpp"
#include "base/once.hpp"
#include "base/text.hpp"
#include "tables.h"

namespace clstream::core {
namespace {

using Words = std::vector<std::string_view>;

std::string environment(const char* name) {
  const std::string text(trimmed(raw_variable(name)));
  // A file of variables that no shell reads keeps its quotes.
  const bool is_quoted =
      text.size() > 1 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
  return is_quoted ? std::string(trimmed(text.substr(1, text.size() - 2))) : text;
}

// A variable that is set, and the ways to read it.
struct Value {
  std::string name;
  std::string text;
  std::string word = lowercase(text);

  [[nodiscard]] bool is_among(const Words& words) const { return std::ranges::count(words, word) > 0; }
  [[nodiscard]] bool is_off() const { return is_among({"0", "off", "no", "false"}); }
  [[nodiscard]] bool is_on() const { return is_among({"1", "on", "yes", "true"}); }
  [[nodiscard]] std::string as_written() const { return fmt::format("{}=\"{}\"", name, text); }
  [[nodiscard]] int number(int least) const {
    const auto value = parse_number(text);
    if (value && *value >= least) return *value;
    fail(CLSTREAM_INVALID_SETTING, "{} is not a whole number{}", as_written(), least == 0 ? " from 0 up" : "");
  }
  [[nodiscard]] std::string one_of(const Words& choices) const {
    if (is_among(choices)) return word;
    fail(CLSTREAM_INVALID_SETTING, "{} is not one of: {}", as_written(), fmt::join(choices, ", "));
  }
  [[nodiscard]] std::string auto_or(const Words& choices) const { return word == "auto" ? "" : one_of(choices); }
  [[nodiscard]] int level(const Words& levels) const {
    if (is_off()) return 0;
    return is_on() ? 1 : std::stoi(one_of(levels));
  }
  [[nodiscard]] DeviceWish wish() const { return {.text = word, .as_written = as_written()}; }
  // As 0.25, 0,25 or 25%.
  [[nodiscard]] std::optional<double> share() const {
    if (word == "auto") return std::nullopt;
    const bool percent = text.ends_with('%');
    std::string number(trimmed(std::string_view(text).substr(0, text.size() - (percent ? 1 : 0))));
    std::ranges::replace(number, ',', '.');
    const double value = parse_number<double>(number).value_or(-1) / (percent ? 100 : 1);
    if (value >= 0 && value <= 1) return value;
    fail(CLSTREAM_INVALID_SETTING, "{} is not a share from 0 to 1, such as 0.75 or 75%, nor auto", as_written());
  }
  // Absolute, because the host may change its working folder later.
  [[nodiscard]] std::filesystem::path path(const std::filesystem::path& if_on) const {
    if (is_off() || word == "none") return "";
    if (is_on() || word == "auto" || word == "default") return if_on.empty() ? if_on : absolute(if_on);
    const std::string home = environment("HOME");
    if ((text == "~" || text.starts_with("~/")) && !home.empty())
      return std::filesystem::absolute(home + text.substr(1));
    if (!text.starts_with('~') && !text.starts_with('$')) return std::filesystem::absolute(text);
    fail(CLSTREAM_INVALID_SETTING, "{} starts with what only a shell would expand: write the path out", as_written());
  }
};

DeviceWish& alias_wish(const Value& value, Settings& settings) {
  settings.device.as_written += (settings.device.as_written.empty() ? "" : " ") + value.as_written();
  return settings.device;
}

// LIBXSTREAM takes any text that holds one of its words.
std::string device_type(const Value& value) {
  for (const char* type : {"gpu", "cpu", "acc", "other", "all"}) {
    if (contains(value.word, type)) return type;
  }
  return value.one_of({"gpu", "cpu", "accelerator", "all"});
}

// LIBXSTREAM has no highest level, and a negative one means everything.
int alias_verbosity(const Value& value) {
  const int level = value.number(INT_MIN);
  return level < 0 ? 3 : std::min(level, 3);
}

#define NAME_OF(identifier, name) name,
Words family_names() { return {CLSTREAM_FAMILIES(NAME_OF)}; }

SettingValue or_else(const std::string& value, const std::string& otherwise) {
  return value.empty() ? otherwise : value;
}

struct Variable {
  const char* name;
  void (*read)(const Value&, Settings&);
  SettingValue (*show)(const Settings&) = nullptr;  // none for an alias
};

// Later rows win. Each LIBXSTREAM_ name has an older twin that starts with ACC_OPENCL_.
// clang-format off
#define READ(statement) [](const Value& v, Settings& s) { statement; }
#define SHOW(value) [](const Settings& s) { return SettingValue(value); }
constexpr std::array variables{
    Variable{"LIBXSTREAM_DEVICE",     READ(alias_wish(v, s).position = v.number(0))},
    Variable{"LIBXSTREAM_DEVTYPE",    READ(alias_wish(v, s).type = device_type(v))},
    Variable{"LIBXSTREAM_VENDOR",     READ(alias_wish(v, s).vendor = v.word)},
    Variable{"LIBXSTREAM_VERBOSE",    READ(s.verbose = alias_verbosity(v))},
    Variable{"CLSTREAM_DEVICE",       READ(s.device = v.wish()),                                 SHOW(or_else(s.device.text.empty() ? s.device.as_written : s.device.text, "auto"))},
    Variable{"CLSTREAM_VERBOSE",      READ(s.verbose = v.level({"0", "1", "2", "3"})),           SHOW(s.verbose)},
    Variable{"CLSTREAM_TRACE",        READ(s.trace = v.path("clstream-trace.json")),             SHOW(or_else(s.trace, "off"))},
    Variable{"CLSTREAM_CACHE_DIR",    READ(s.cache_dir = v.path(s.cache_dir)),                   SHOW(or_else(s.cache_dir, "off"))},
    Variable{"CLSTREAM_TUNING",       READ(s.tuning = v.path("clstream-tuning.json")),           SHOW(or_else(s.tuning, "off"))},
    Variable{"CLSTREAM_CHECK",        READ(s.check = v.level({"0", "1"}) != 0),                  SHOW(int{s.check})},
    Variable{"CLSTREAM_REPRODUCIBLE", READ(s.reproducible = v.level({"0", "1"}) != 0),           SHOW(int{s.reproducible})},
    Variable{"CLSTREAM_KERNELS",      READ(s.kernels = v.auto_or(family_names())),               SHOW(or_else(s.kernels, "auto"))},
    Variable{"CLSTREAM_ATOMICS",      READ(s.atomics = v.auto_or({"ext", "amd", "ptx", "cas"})), SHOW(or_else(s.atomics, "auto"))},
    Variable{"CLSTREAM_SPECIALIZE",   READ(s.specialize = v.auto_or({"always", "never"})),       SHOW(or_else(s.specialize, "auto"))},
    Variable{"CLSTREAM_GEMM_SPLIT",   READ(s.gemm_split = v.share()),                            SHOW(s.gemm_split ? fmt::to_string(*s.gemm_split) : "auto")},
    Variable{"CLSTREAM_RUN",          [](const Value&, Settings&) {}},  // from clstream run to the library that it preloads
};
// clang-format on

std::string older_name(std::string_view name) {
  constexpr std::string_view prefix = "LIBXSTREAM_";
  return name.starts_with(prefix) ? "ACC_OPENCL_" + std::string(name.substr(prefix.size())) : std::string(name);
}

void point_out_unknown_variables() {
  for (const char* entry : environment_entries()) {
    const std::string name(entry, std::strcspn(entry, "="));
    const auto is_prefix = [&](const char* prefix) { return lowercase(name).starts_with(prefix); };
    if (std::ranges::none_of(std::array{"clstream_", "libxstream_", "acc_opencl_"}, is_prefix)) continue;
    const auto is_it = [&](const Variable& known) { return name == known.name || name == older_name(known.name); };
    if (std::ranges::none_of(variables, is_it)) say("{} is not one of clstream's settings, and has no effect", name);
  }
}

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
    const std::string name = environment(variable.name).empty() ? older_name(variable.name) : variable.name;
    const Value value{name, environment(name.c_str())};
    if (!value.text.empty()) variable.read(value, result);
  }
  point_out_unknown_variables();
  return result;
}

std::atomic<int> suggested_verbosity = -1;
std::atomic<bool> program_wants_same_bits = false;

}  // namespace

const Settings& settings() { return immortal<Once<Settings>>().get(read_settings); }

std::vector<std::pair<const char*, SettingValue>> settings_in_force() {
  std::vector<std::pair<const char*, SettingValue>> all;
  for (const Variable& variable : variables) {
    if (variable.show != nullptr) all.emplace_back(variable.name, variable.show(settings()));
  }
  return all;
}

int verbosity() {
  const int suggested = suggested_verbosity.load(std::memory_order_relaxed);
  return suggested >= 0 ? suggested : settings().verbose;
}

void suggest_verbosity(int level) {
  if (environment("CLSTREAM_VERBOSE").empty()) suggested_verbosity = level;
}

bool is_reproducible() { return settings().reproducible || program_wants_same_bits; }

void ask_for_reproducibility(bool wanted) { program_wants_same_bits = wanted; }

std::optional<int> first_number_among(std::span<const char* const> names) {
  for (const char* name : names) {
    if (const auto number = parse_number(environment(name)); number && *number >= 0) return number;
  }
  return std::nullopt;
}

std::optional<int> node_local_rank() {
  return first_number_among(std::array{
      "OMPI_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
      "PALS_LOCAL_RANKID", "PMI_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_RANK", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"});
}

std::string raw_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<char*> environment_entries() {
  std::vector<char*> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) entries.push_back(*entry);
  return entries;
}

size_t limit_of(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

}  // namespace clstream::core
