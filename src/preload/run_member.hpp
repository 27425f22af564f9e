// A process with a stand-in loaded: it follows the orders of its `clstream run`, and the last to end speaks for the
// job.
#pragma once

#include "offload/part.hpp"

namespace clstream::core {

// Gives each part its mode. After the first call it does nothing.
void enter_run(Parts parts);

// Whether a job of at least so many ranks surely runs each under the same orders. All that do get the same answer.
bool are_all_ranks_in_run(int ranks);

// Whether this process has a place in a job to give up. It is safe after a vfork, and in a signal's handler.
bool must_leave_run();
void leave_run() noexcept;

}  // namespace clstream::core
