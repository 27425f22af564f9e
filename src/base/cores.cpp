#include "base/cores.hpp"

#include <dlfcn.h>

#include <memory>

#include "base/files.hpp"
#include "base/imports.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"

namespace clstream::core {
namespace {

class CoreListReader {
public:
  explicit CoreListReader(std::string_view text) : rest_(text) {}

  Cores ranges() {
    Cores cores;
    for (int first = 0; take('{'), take(first); take('}'), take(',')) {
      const int last = number_after('-', first);
      const int stride = std::max(number_after(':', 1), 1);
      cores |= repeated(Cores(1) << first, (last - first) / stride + 1, stride);
    }
    return cores;
  }

  Cores intervals(bool is_in_place = false) {
    Cores cores;
    do {
      const bool is_excluded = take('!');
      Cores item;
      if (int core = 0; take(core)) item = Cores(1) << core;
      if (!is_in_place && take('{')) item = intervals(true), take('}');
      const int length = number_after(':', 1);
      item = repeated(item, length, number_after(':', 1));
      cores = is_excluded ? cores & ~item : cores | item;
    } while (take(','));
    return cores;
  }

private:
  static Cores repeated(Cores item, int count, int stride) {
    Cores all;
    for (int i = 0; i < std::min(count, CPU_SETSIZE); ++i) {
      all |= item;
      item = stride > 0 ? item << stride : item >> -stride;
    }
    return all;
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }

  bool take(char sign) {
    skip_blanks();
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take(int& number) {
    skip_blanks();
    short narrow = 0;  // so that no arithmetic on it overflows
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), narrow);
    if (error != std::errc()) return false;
    rest_.remove_prefix(end - rest_.data());
    number = narrow;
    return true;
  }

  int number_after(char sign, int otherwise) {
    if (take(sign)) take(otherwise);
    return otherwise;
  }

  std::string_view rest_;
};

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
  const std::string path = path_of_library("/libgomp");  // under whatever name a plug-in has brought it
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

Cores cores_in_ranges(std::string_view text) { return CoreListReader(text).ranges(); }
Cores cores_in_intervals(std::string_view text) { return CoreListReader(text).intervals(); }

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
