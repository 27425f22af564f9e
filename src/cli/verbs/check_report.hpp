// clstream check --report: what the owner of a device can send us. It names no user, machine or path.
#pragma once

#include "cli/verbs/json.hpp"
#include "cli/verbs/verbs.hpp"

namespace clstream::cli {

// At each step, since a driver may abort the process at a bad access. It does nothing if no report is wanted.
void save_report(const CheckOptions& options, Json report);
// Each in a process of its own, where a setting can force the family. Returns whether all were right.
bool add_benchmarks(const CheckOptions& options, Json& report);

}  // namespace clstream::cli
