#include "base/cores.hpp"

#include <dlfcn.h>

#include <memory>

#include "base/files.hpp"
#include "base/imports.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"

namespace clstream::core {
namespace {

Cores repeated(Cores item, int count, int stride) {
  Cores all;
  for (int i = 0; i < std::min(count, CPU_SETSIZE); ++i) {
    all |= item;
    item = stride > 0 ? item << stride : item >> -stride;
  }
  return all;
}

// Each of these takes something from the front of a list of cores, if it is there.
bool take_sign(std::string_view& list, char sign) {
  list = trimmed(list);
  if (!list.starts_with(sign)) return false;
  list.remove_prefix(1);
  return true;
}

std::optional<int> take_number(std::string_view& list) {
  list = trimmed(list);
  short narrow = 0;  // so that no arithmetic on it overflows
  const auto [end, error] = std::from_chars(list.data(), list.data() + list.size(), narrow);
  if (error != std::errc()) return std::nullopt;
  list.remove_prefix(end - list.data());
  return narrow;
}

int take_number_after(std::string_view& list, char sign, int otherwise) {
  return take_sign(list, sign) ? take_number(list).value_or(otherwise) : otherwise;
}

Cores take_intervals(std::string_view& list, bool is_in_place) {
  Cores cores;
  do {
    const bool is_excluded = take_sign(list, '!');
    Cores item;
    if (const auto core = take_number(list)) item = Cores(1) << *core;
    if (!is_in_place && take_sign(list, '{')) item = take_intervals(list, true), take_sign(list, '}');
    const int length = take_number_after(list, ':', 1);
    item = repeated(item, length, take_number_after(list, ':', 1));
    cores = is_excluded ? cores & ~item : cores | item;
  } while (take_sign(list, ','));
  return cores;
}

// Those to which the environment tells OpenMP to bind, by the precedence of LLVM's and Intel's runtimes. Nothing if it
// is not to bind, and no cores if it chooses them, as with OMP_PLACES=cores.
std::optional<Cores> places_in_environment() {
  if (const std::string kmp = lowercase(raw_variable("KMP_AFFINITY")); !kmp.empty()) {
    if (contains(kmp, "none") || contains(kmp, "disabled")) return std::nullopt;
    return cores_in_ranges(kmp.substr(kmp.find('[') + 1));
  }
  const std::string bind = lowercase(raw_variable("OMP_PROC_BIND"));
  if (contains(bind, "false")) return std::nullopt;
  if (const std::string gomp = raw_variable("GOMP_CPU_AFFINITY"); !gomp.empty()) return cores_in_ranges(gomp);
  const std::string places = raw_variable("OMP_PLACES");
  return bind.empty() && places.empty() ? std::nullopt : std::optional(cores_in_intervals(places));
}

// libgomp binds as it is loaded, and asking it changes nothing. LLVM's and Intel's runtimes, which may bear its name,
// must not be asked: that would start them, and bind the caller.
Cores places_of_libgomp() {
  const auto paths = paths_of_libraries("/libgomp");  // under whatever name a plug-in has brought it
  if (paths.empty()) return {};
  const std::unique_ptr<void, int (*)(void*)> library(dlopen(paths[0].c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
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

Cores cores_of_all_threads() {
  Cores cores = cores_of_thread(0);
  for_each_file_in("/proc/self/task",
                   [&](const auto& thread) { cores |= cores_of_thread(std::stoi(thread.filename())); });
  return cores;
}

bool has_first_of(const Cores& some, const Cores& all) {
  size_t first = 0;
  while (first < all.size() && !all[first]) ++first;
  return first < all.size() && some[first];
}

}  // namespace

Cores cores_in_ranges(std::string_view list) {
  Cores cores;
  for (;; take_sign(list, '}'), take_sign(list, ',')) {
    take_sign(list, '{');
    const auto first = take_number(list);
    if (!first) return cores;
    const int last = take_number_after(list, '-', *first);
    const int stride = std::max(take_number_after(list, ':', 1), 1);
    cores |= repeated(Cores(1) << *first, (last - *first) / stride + 1, stride);
  }
}

Cores cores_in_intervals(std::string_view list) { return take_intervals(list, false); }

Cores cores_of_thread(pid_t thread) {
  cpu_set_t cores{};
  sched_getaffinity(thread, sizeof cores, &cores);
  return std::bit_cast<Cores>(cores);
}

Cores cores_of_rank() {
  const std::optional<Cores> wanted = places_in_environment();
  if (!wanted) return cores_of_all_threads();
  if (const Cores places = places_of_libgomp(); places.any()) return places;
  const Cores in_use = cores_of_all_threads();
  if (const Cores listed = *wanted & (cores_at_load | in_use); listed.any()) return listed;
  // OpenMP begins at the first place. A process that is elsewhere has been moved on purpose, as by MPI_Init.
  return has_first_of(in_use, cores_at_load) ? cores_at_load | in_use : in_use;
}

}  // namespace clstream::core
