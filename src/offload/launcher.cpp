#include "offload/launcher.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "base/settings.hpp"
#include "base/text.hpp"

namespace clstream::core {
namespace {

// In the order of rank_variables.
constexpr std::array size_variables{"OMPI_COMM_WORLD_SIZE", "MVP_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE",
                                    "JSM_NAMESPACE_SIZE",   "FLUX_JOB_SIZE",       "SLURM_STEP_NUM_TASKS"};
// For a launcher's process that serves several jobs.
constexpr std::array job_variables{"PMIX_NAMESPACE", "PALS_APID", "FLUX_JOB_ID", "SLURM_JOB_ID", "SLURM_STEP_ID"};

std::string file_of_process(pid_t id, const char* name) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("/proc/{}/{}", id, name)).rdbuf();
  return text.str();
}

struct Standing {
  bool is_alive = false;
  pid_t parent = 0;
  uint64_t start = 0;
};

Standing standing_of(pid_t id) {
  const std::string text = file_of_process(id, "stat");
  const auto fields = split(std::string_view(text).substr(text.rfind(')') + 1), " ");
  if (fields.size() < 20) return {};
  return {fields[0] != "Z" && fields[0] != "X", parse_number(fields[1]).value_or(0),
          parse_number<uint64_t>(fields[19]).value_or(0)};
}

// Each is NAME=value.
std::vector<std::string> entries_among(const auto&... lists) {
  std::vector<std::string> entries;
  for (const std::span<const char* const> names : {std::span<const char* const>(lists)...}) {
    for (const char* name : names) {
      if (const std::string value = raw_variable(name); !value.empty()) entries.push_back(name + ('=' + value));
    }
  }
  return entries;
}

// Scripts may stand between it and us. They have had our rank from their start.
Process launcher() {
  const std::vector<std::string> ours = entries_among(rank_variables, size_variables, job_variables);
  const auto has_our_rank = [&](pid_t id) {
    const std::string theirs = '\0' + file_of_process(id, "environ");
    return std::ranges::all_of(ours, [&](const std::string& entry) { return contains(theirs, '\0' + entry + '\0'); });
  };
  pid_t id = getppid();
  while (id > 0 && has_our_rank(id)) id = standing_of(id).parent;
  return Process::with_id(id);
}

}  // namespace

Process Process::with_id(pid_t id) { return {id, standing_of(id).start}; }

bool Process::is_alive() const {
  const Standing standing = id > 0 ? standing_of(id) : Standing{};
  return standing.is_alive && standing.start == start;
}

std::optional<int> world_size() { return world_rank() ? first_number_among(size_variables) : std::nullopt; }

bool spans_nodes() {
  constexpr std::array ranks_on_node{"OMPI_COMM_WORLD_LOCAL_SIZE", "MVP_COMM_WORLD_LOCAL_SIZE",
                                     "MV2_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "JSM_NAMESPACE_LOCAL_SIZE"};
  if (const auto here = first_number_among(ranks_on_node)) return here < world_size();
  return first_number_among(std::array{"FLUX_JOB_NNODES", "SLURM_STEP_NUM_NODES"}) > 1;
}

std::string identity_of_job() {
  if (!world_rank()) return "";
  const auto [id, start] = launcher();
  // A rank without a launcher in sight has a container of its own, and in it no peer.
  if (id <= 0) return "";
  return fmt::format("{} {} {}", id, start, fmt::join(entries_among(size_variables, job_variables), " "));
}

}  // namespace clstream::core
