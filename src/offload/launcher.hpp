// The processes of a job, as far as the system and the launcher tell. No MPI is needed for that.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

namespace clstream::core {

// Its number alone may pass to another.
struct Process {
  pid_t id;
  uint64_t start;

  static Process with_id(pid_t id);
  [[nodiscard]] bool is_alive() const;
  bool operator==(const Process&) const = default;
};

// How many ranks the job has on all its nodes, if a launcher announces that.
std::optional<int> world_size();

// Whether it also says that some of them are on other nodes.
bool spans_nodes();

// A text that the ranks of one job on this node have in common with no other process. Empty if this is no rank.
std::string identity_of_job();

}  // namespace clstream::core
