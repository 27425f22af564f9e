// What the user, and the job's launcher, have set in the environment.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace clstream::core {

// The devices that the user asks for. The members after `text` are LIBXSTREAM's way to say it.
struct DeviceWish {
  std::string text;
  std::string type{};
  std::string vendor{};
  std::optional<int> position{};
  std::string as_written;  // for messages; empty if there is no wish
};

// An empty string means that the choice is ours.
struct Settings {
  DeviceWish device;
  int verbose = 0;
  std::filesystem::path cache_dir;  // empty if there is no disk cache
  std::filesystem::path tuning;
  std::filesystem::path trace;
  std::string kernels;
  std::string atomics;
  std::string specialize;  // empty for "auto"
  bool check = false;
  bool reproducible = false;
  std::optional<double> gemm_split;
};

// Parsed on first use. Throws for as long as a value is bad.
const Settings& settings();

// Each of our own variables, and the value that it has come to.
using SettingValue = std::variant<int, std::string>;
std::vector<std::pair<const char*, SettingValue>> settings_in_force();

int verbosity();
// A program's own choice, which CLSTREAM_VERBOSE overrides.
void suggest_verbosity(int level);

// Whether the user or the program has asked for the same bits in every run.
bool is_reproducible();
void ask_for_reproducibility(bool wanted);

// The value of the first of these variables that is a number, and not negative.
std::optional<int> first_number_among(std::span<const char* const> names);

// An MPI's own launcher comes first, then a site's, and Slurm last: a launcher inside another's job may pass one task's
// variables on to all its ranks.
constexpr std::array rank_variables{
    "OMPI_COMM_WORLD_RANK", "MVP_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK",       "PMIX_RANK",
    "PALS_RANKID",          "ALPS_APP_PE",         "JSM_NAMESPACE_RANK",  "FLUX_TASK_RANK", "SLURM_PROCID"};
inline std::optional<int> world_rank() { return first_number_among(rank_variables); }
std::optional<int> node_local_rank();

// A variable as it stands. Empty if it is not set.
std::string raw_variable(const char* name);
// Each is NAME=value.
std::vector<char*> environment_entries();
// What ulimit allows of a resource such as RLIMIT_FSIZE.
size_t limit_of(int resource);

}  // namespace clstream::core
