#include "runtime/host_signals.hpp"

#include <algorithm>

#include "base/once.hpp"

namespace clstream::core {
namespace {

thread_local int guards_of_this_thread = 0;

// Those that have appeared while a driver was at work.
struct DriversLibraries {
  std::mutex mutex;
  Libraries all;
};

int sigaction_for_drivers(int number, const struct sigaction* action, struct sigaction* before) {
  return sigaction(number, guards_of_this_thread > 0 ? nullptr : action, before);
}

void note_new_libraries(const Libraries& earlier) {
  Libraries added = loaded_libraries();
  std::erase_if(added, [&](const char* library) { return earlier.contains(library); });
  auto& drivers = immortal<DriversLibraries>();
  const std::lock_guard lock(drivers.mutex);
  divert_import(added, "sigaction", reinterpret_cast<void*>(sigaction_for_drivers));
  drivers.all.merge(added);
}

bool is_of_a_driver(const struct sigaction& action) {
  const char* const library = library_at(reinterpret_cast<void*>(action.sa_handler));
  auto& drivers = immortal<DriversLibraries>();
  const std::lock_guard lock(drivers.mutex);
  return drivers.all.contains(library);
}

}  // namespace

HandlersKept::HandlersKept() : libraries_(loaded_libraries()) {
  for (int number = 1; number < NSIG; ++number) sigaction(number, nullptr, &actions_[number]);
  sigaltstack(nullptr, &stack_);
  ++guards_of_this_thread;
}

HandlersKept::~HandlersKept() {
  --guards_of_this_thread;
  note_new_libraries(libraries_);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction present {};
    if (sigaction(number, nullptr, &present) != 0 || present.sa_handler == actions_[number].sa_handler) continue;
    if (is_of_a_driver(present)) sigaction(number, &actions_[number], nullptr);
  }
  sigaltstack(&stack_, nullptr);
}

}  // namespace clstream::core
