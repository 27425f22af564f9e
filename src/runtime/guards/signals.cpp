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

bool is_of_a_driver(const struct sigaction& action) {
  const char* const library = library_at(reinterpret_cast<void*>(action.sa_handler));
  return immortal<DriversLibraries>().lock()->contains(library);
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
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction present {};
    if (sigaction(number, nullptr, &present) != 0 || present.sa_handler == actions_[number].sa_handler) continue;
    if (is_of_a_driver(present)) sigaction(number, &actions_[number], nullptr);
  }
  sigaltstack(&stack_, nullptr);
}

}  // namespace clstream::core
