// How much of the machine a process may use. MPI launchers often bind a rank to one core.
#pragma once

#include <sched.h>

#include <future>

namespace clstream::extras {

inline int allowed_cores() {
  cpu_set_t allowed;
  // The call fails on machines with more cores than the set holds.
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

inline std::launch side_by_side_if_cores_allow() {
  return allowed_cores() > 1 ? std::launch::async : std::launch::deferred;
}

}  // namespace clstream::extras
