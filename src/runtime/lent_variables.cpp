#include "runtime/lent_variables.hpp"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <deque>

#include "base/once.hpp"

namespace clstream::core {
namespace {

// Another thread may be reading the list, which setenv would free.
void append_to_environment(const std::string& entry) {
  struct Entries : std::deque<std::string> {};
  struct Lists : std::deque<std::vector<char*>> {};
  auto& list = immortal<Lists>().emplace_back();
  for (char** old = environ; old != nullptr && *old != nullptr; ++old) list.push_back(*old);
  list.insert(list.end(), {immortal<Entries>().emplace_back(entry).data(), nullptr});
  environ = list.data();
}

}  // namespace

void LentVariables::set(const char* name, const std::string& value) {
  char* const given = std::getenv(name);
  loans_.push_back({name, given != nullptr ? given - std::strlen(name) - 1 : nullptr});
  if (given == nullptr) return append_to_environment(fmt::format("{}={}", name, value));
  setenv(name, value.c_str(), 1);
}

void LentVariables::set_unless_given(const char* name, const std::string& value) {
  if (std::getenv(name) == nullptr) set(name, value);
}

// The last goes first, so that no other entry moves.
LentVariables::~LentVariables() {
  for (; !loans_.empty(); loans_.pop_back()) {
    const auto [name, hosts_entry] = loans_.back();
    hosts_entry != nullptr ? putenv(hosts_entry) : unsetenv(name);
  }
}

}  // namespace clstream::core
