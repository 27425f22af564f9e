#include "base/thread.hpp"
#include "runtime/driver_guards.hpp"

namespace clstream::core {
namespace {

thread_local int own_handlers_kept = 0;

// Those that have appeared while a driver was at work.
struct DriversLibraries : Locked<Libraries, std::mutex> {};

int sigaction_for_drivers(int number, const struct sigaction* action, struct sigaction* before) {
  return sigaction(number, own_handlers_kept > 0 ? nullptr : action, before);
}

void note_new_libraries(const Libraries& earlier) {
  Libraries added = loaded_libraries();
  std::erase_if(added, [&](const char* library) { return earlier.contains(library); });
  const auto drivers = immortal<DriversLibraries>().lock();
  divert_import(added, "sigaction", reinterpret_cast<void*>(sigaction_for_drivers));
  drivers->merge(added);
}

const char* library_handling(int number) {
  struct sigaction action {};
  return sigaction(number, nullptr, &action) == 0 ? library_at(reinterpret_cast<void*>(action.sa_handler)) : nullptr;
}

}  // namespace

HandlersKept::HandlersKept() {
  for (int number = 1; number < NSIG; ++number) sigaction(number, nullptr, &actions_[number]);
  sigaltstack(nullptr, &stack_);
  ++own_handlers_kept;
}

HandlersKept::~HandlersKept() {
  --own_handlers_kept;
  note_new_libraries(libraries_);
  // Beside a thread of ours the host goes on, and a new library may be its own. LLVM alone takes this signal.
  const char* const llvm = library_handling(SIGXCPU);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction present {};
    if (sigaction(number, nullptr, &present) != 0 || present.sa_handler == actions_[number].sa_handler) continue;
    const char* const library = library_handling(number);
    if ((!is_own_thread || library == llvm) && immortal<DriversLibraries>().lock()->contains(library))
      sigaction(number, &actions_[number], nullptr);
  }
  sigaltstack(&stack_, nullptr);
}

}  // namespace clstream::core
