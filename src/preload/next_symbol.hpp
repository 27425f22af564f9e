// The function that a caller would have reached without us.
#pragma once

#include <string>

#include "preload/caught.h"

namespace clstream::core {

// That of the libraries which the whole process sees, or else of the plug-in that calls, or else of any other.
// Null if there is none.
void* next_symbol(const Caught& caught, const std::string& name);
// The same for the function that was caught. The caller has it, or could not have been linked.
inline void* next_of(const Caught& caught) {
  return caught.next != nullptr ? caught.next : next_symbol(caught, caught.name);
}

}  // namespace clstream::core
