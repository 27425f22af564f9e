// The cores that this rank may use. The calling thread's own say little, since OpenMP binds it to one of them.
#pragma once

#include <sched.h>
#include <unistd.h>

#include <bit>
#include <bitset>
#include <string_view>

namespace clstream::core {

using Cores = std::bitset<CPU_SETSIZE>;

// It starts no team and binds no thread. None if the system does not tell.
Cores cores_of_rank();
// None if the thread has ended, or the machine has more cores than a set holds.
Cores cores_of_thread(pid_t thread);
// What taskset, a cpuset or a launcher has left, unless libgomp was loaded first.
inline const Cores cores_at_load = cores_of_thread(0);

// These read up to the first thing that they do not understand.
// As in GOMP_CPU_AFFINITY and KMP_AFFINITY: "0 3,4-15:2,{16,17}".
Cores cores_in_ranges(std::string_view list);
// As in OMP_PLACES, where a length and a stride may follow a core or a place: "{0:4}:2:8,{4,5,!5}".
Cores cores_in_intervals(std::string_view list);

inline int count_of(const Cores& cores) {
  return static_cast<int>(cores.any() ? cores.count() : sysconf(_SC_NPROCESSORS_ONLN));
}

inline cpu_set_t as_cpu_set(const Cores& cores) { return std::bit_cast<cpu_set_t>(cores); }

}  // namespace clstream::core
