// What the processes of one `clstream run` have offloaded, in memory that they share, and the line that tells the user.
#pragma once

#include <sys/types.h>

#include <span>
#include <string>

#include "offload/part.hpp"

namespace clstream::core {

using Parts = std::span<Part* const>;

// All its bytes start as 0.
struct Ledger {
  // Prints the job's line, unless that is done, or a warning has said it all.
  void conclude(Parts parts);

  pid_t command;                  // the process whose end is the job's
  pid_t reporter;                 // the one that holds this memory
  int rank;                       // of the MPI job; only rank 0 speaks for it
  std::array<Tally, 16> tallies;  // in the order of the parts
  std::atomic<bool> is_loaded, has_concluded;
};

// Of the memory. It tells ledgers apart that another build would misread.
std::string ledger_name(Parts parts);
// Maps the ledger that a file descriptor leads to. Null if that fails.
Ledger* map_ledger(int descriptor);

}  // namespace clstream::core
