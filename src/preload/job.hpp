// This process's place in the job of a `clstream run`.
#pragma once

#include "offload/ledger.hpp"

namespace clstream::core {

// From `clstream run` to the processes: the parts that are forced, with commas, and then, from its slash on, a path to
// the ledger. With no part named, all are on wherever they gain.
constexpr const char* run_variable = "CLSTREAM_RUN";

// Gives each part its mode and its tally. Outside a job, and after the first call, it does nothing.
void join_job(Parts parts);

}  // namespace clstream::core
