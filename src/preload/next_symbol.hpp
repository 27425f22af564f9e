// The function that a caller would have reached without us.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "preload/caught.h"

namespace clstream::core {

// That of the libraries which the whole process sees, or else of the plug-in that calls, or else of any other.
// Null if there is none.
void* next_symbol(const Caught& caught, const std::string& name);
// The same for the function that was caught. Stops the program if there is none.
void* next_of(const Caught& caught);

// The loader takes a microsecond to answer, so each thread remembers some answers by the function and its caller.
template <class Answer>
Answer remembered(const Caught& caught, const auto& search) {
  struct Known {
    const void* caller;
    const char* name;
    Answer answer;
  };
  thread_local std::array<Known, 61> all{};
  Known& known = all[reinterpret_cast<uintptr_t>(caught.caller) % all.size()];
  if (known.caller != caught.caller || known.name != caught.name) known = {caught.caller, caught.name, search()};
  return known.answer;
}

}  // namespace clstream::core
