// A process beside the command of `clstream run`. It holds the job's ledger, and prints the job's line if the command
// cannot: a static binary, or one that is killed. Being neither its parent nor its child, it changes nothing for it.
#pragma once

#include <string>

#include "offload/ledger.hpp"

namespace clstream::cli {

struct SharedLedger {
  core::Ledger* ledger = nullptr;
  std::string path;
};

// Empty where the system does not allow it. The job then runs as well, and each of its processes speaks for itself.
SharedLedger report_when_this_process_ends(int rank);

}  // namespace clstream::cli
