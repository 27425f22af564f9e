// The ranks of a node want the same kernels at the same time. One compiles each, and the others load it from the cache.
#pragma once

#include <string>

#include "base/descriptor.hpp"

namespace clstream::core {

// Takes the turn for a cache entry or, if another process has it, waits a limited time for that one to end.
// Either way, look in the cache afterwards, and compile if the entry is not there. The turn ends with the result.
Descriptor take_compile_turn(const std::string& key);

}  // namespace clstream::core
