#include "runtime/host_signals.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <set>

#include "base/once.hpp"

namespace clstream::core {
namespace {

// Those that appeared while a driver was at work. A library is known by the address of its name.
struct DriversLibraries {
  std::mutex mutex;
  std::set<const void*> all;
};

std::vector<const void*> loaded_libraries() {
  std::vector<const void*> found;
  const auto note = [](dl_phdr_info* library, size_t /*size*/, void* list) {
    static_cast<decltype(found)*>(list)->push_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(note, &found);
  return found;
}

const void* library_of(const struct sigaction& action) {
  Dl_info place{};
  return dladdr(reinterpret_cast<void*>(action.sa_handler), &place) != 0 ? place.dli_fname : nullptr;
}

bool is_among_drivers(const void* library) {
  auto& drivers = immortal<DriversLibraries>();
  const std::lock_guard lock(drivers.mutex);
  return drivers.all.contains(library);
}

void note_new_libraries(const std::vector<const void*>& earlier) {
  const std::vector<const void*> present = loaded_libraries();
  auto& drivers = immortal<DriversLibraries>();
  const std::lock_guard lock(drivers.mutex);
  std::ranges::copy_if(present, std::inserter(drivers.all, drivers.all.end()),
                       [&](const void* library) { return std::ranges::count(earlier, library) == 0; });
}

}  // namespace

// A fault goes to the thread that caused it, and would end the process past the host's handler if it were blocked.
SignalsBlocked::SignalsBlocked() {
  sigset_t from_outside;
  sigfillset(&from_outside);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigdelset(&from_outside, fault);
  pthread_sigmask(SIG_BLOCK, &from_outside, &before_);
}

HandlersKept::HandlersKept() : libraries_(loaded_libraries()) {
  for (int number = 1; number < NSIG; ++number) sigaction(number, nullptr, &actions_[number]);
  sigaltstack(nullptr, &stack_);
}

HandlersKept::~HandlersKept() {
  note_new_libraries(libraries_);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction present {};
    if (sigaction(number, nullptr, &present) != 0 || present.sa_handler == actions_[number].sa_handler) continue;
    if (is_among_drivers(library_of(present))) sigaction(number, &actions_[number], nullptr);
  }
  sigaltstack(&stack_, nullptr);
}

}  // namespace clstream::core
