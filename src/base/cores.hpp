// The cores that this rank may use. The calling thread's own say little, since OpenMP binds it to one of them.
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <bit>
#include <cstring>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/places.hpp"

namespace clstream::core {

// None if the thread has ended, or the machine has more cores than a set holds.
inline Cores cores_of_thread(pid_t thread) {
  cpu_set_t cores{};
  sched_getaffinity(thread, sizeof cores, &cores);
  return std::bit_cast<Cores>(cores);
}

inline Cores cores_of_all_threads() {
  Cores cores = cores_of_thread(0);
  std::error_code ignored;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored))
    cores |= cores_of_thread(std::stoi(thread.path().filename()));
  return cores;
}

// What taskset, a cpuset or a launcher has left, unless libgomp was loaded first.
inline const Cores cores_at_load = cores_of_thread(0);

// Under whatever name a plug-in has brought it. Empty if there is none.
inline std::string path_of_libgomp() {
  const char* path = "";
  const auto note = [](dl_phdr_info* library, size_t, void* found) {
    if (std::strstr(library->dlpi_name, "/libgomp") == nullptr) return 0;
    *static_cast<const char**>(found) = library->dlpi_name;
    return 1;
  };
  dl_iterate_phdr(note, static_cast<void*>(&path));
  return path;
}

// libgomp binds as it is loaded, and asking it changes nothing. LLVM's and Intel's runtimes, which may bear its name,
// must not be asked: that would start them, and bind the caller.
inline Cores places_of_libgomp() {
  const std::string path = path_of_libgomp();
  if (path.empty()) return {};
  const std::unique_ptr<void, int (*)(void*)> library(dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
  if (!library || dlsym(library.get(), "__kmpc_fork_call") != nullptr) return {};
  auto* const count_places = reinterpret_cast<int (*)()>(dlsym(library.get(), "omp_get_num_places"));
  auto* const count_cores = reinterpret_cast<int (*)(int)>(dlsym(library.get(), "omp_get_place_num_procs"));
  auto* const list_cores = reinterpret_cast<void (*)(int, int*)>(dlsym(library.get(), "omp_get_place_proc_ids"));
  Cores cores;
  for (int place = 0; count_places != nullptr && place < count_places(); ++place) {
    std::vector<int> members(count_cores(place));
    list_cores(place, members.data());
    for (const int core : members) cores |= Cores(1) << core;
  }
  return cores;
}

inline bool has_first_of(const Cores& some, const Cores& all) {
  size_t first = 0;
  while (first < all.size() && !all[first]) ++first;
  return first < all.size() && some[first];
}

// It starts no team and binds no thread. None if the system does not tell.
inline Cores cores_of_rank() {
  const Binding binding = binding_in_environment();
  if (!binding.is_wanted) return cores_of_all_threads();
  if (const Cores places = places_of_libgomp(); places.any()) return places;
  const Cores in_use = cores_of_all_threads();
  if (const Cores listed = binding.listed & (cores_at_load | in_use); listed.any()) return listed;
  // OpenMP begins at the first place. A process that is elsewhere has been moved on purpose, as by MPI_Init.
  return has_first_of(in_use, cores_at_load) ? cores_at_load | in_use : in_use;
}

inline int count_of(const Cores& cores) {
  return static_cast<int>(cores.any() ? cores.count() : sysconf(_SC_NPROCESSORS_ONLN));
}

inline cpu_set_t as_cpu_set(const Cores& cores) { return std::bit_cast<cpu_set_t>(cores); }

}  // namespace clstream::core
