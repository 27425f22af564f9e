#include "preload/cp2k_host.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>

#include "entry.hpp"

namespace clstream::preload {
namespace {

// A libcp2k that a script has loaded as a plug-in is not next in the process, but it is the caller.
void* symbol_of_host(const char* name, const void* caller) {
  if (void* next = dlsym(RTLD_NEXT, name)) return next;
  Dl_info info{};
  void* const library = dladdr(caller, &info) != 0 ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return library != nullptr ? dlsym(library, name) : nullptr;
}

void* entry_of_host(const char* name, const void* caller) {
  void* const entry = symbol_of_host(name, caller);
  extras::require(entry != nullptr, "the program has no {} of its own", name);
  return entry;
}

std::string version_of_host(const void* caller) {
  auto* const get_version = reinterpret_cast<void (*)(char*, int)>(symbol_of_host("cp2k_get_version", caller));
  std::array<char, 200> text{};
  if (get_version != nullptr) get_version(text.data(), text.size() - 1);
  return text.data();
}

}  // namespace

Cp2kHost::Cp2kHost(const void* caller)
    : create(entry_of_host("grid_cpu_create_task_list", caller)),
      free(entry_of_host("grid_cpu_free_task_list", caller)),
      collocate(entry_of_host("grid_cpu_collocate_task_list", caller)),
      integrate(entry_of_host("grid_cpu_integrate_task_list", caller)),
      version(version_of_host(caller)) {}

bool Cp2kHost::is_known() const {
  constexpr std::array releases{"2024.2", "2024.3", "2025.1", "2025.2", "2026.1", "2026.2"};
  return std::ranges::any_of(releases, [&](const char* release) {
    const std::string name = fmt::format("CP2K version {}", release);
    return version == name || version == name + " (Development Version)";
  });
}

}  // namespace clstream::preload
